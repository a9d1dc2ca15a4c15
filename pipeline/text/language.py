"""Telling a comment's language: from its script, and among Latin-script languages from its words."""

import unicodedata
from collections import defaultdict

import regex

from pipeline.text import vocabulary
from pipeline.text.folding import fold
from pipeline.text.memo import Memo
from pipeline.text.syllables import EVERYDAY_HAN as EVERYDAY_HAN
from pipeline.text.syllables import syllables_of
from pipeline.text.vocabulary import CERTAIN, RARE

HAN = regex.compile(r"\p{Han}")
LATIN_WORD = regex.compile(r"\p{Latin}{2,}")

HAN_A_WORD = 3  # characters for each English word, at most, in text that interleaves the two
# Evidence is in powers of ten, against English.
PINYIN_EVIDENCE = 2.0
FOREIGN_EVIDENCE = 3.5
MOST_FROM_A_WORD = 3.0
EVERYDAY_ENGLISH = 5.3  # a frequency; text that is half such words is English without more ado

_RETURN_TO_LATIN = regex.compile(r"\p{Latin}[^\p{Latin}\p{Han}]*+\p{Han}\P{Latin}*+\p{Latin}")
_ONLY_CHINESE = regex.compile(r"[\p{P}\s0-9]*+[一-鿿][一-鿿\p{P}\s0-9]*+")
_HAN_RUN = regex.compile(r"\p{Han}+")
_WORD = regex.compile(r"\p{Latin}+(?:'[a-z]{1,2}\b)?")
_OTHER_RUN = regex.compile(r"(?:[\p{L}--[\p{Han}\p{Latin}\p{Common}]]\p{M}*){2,}", regex.V1)
_HANGUL_WORD = regex.compile(r"[가-힣]{2,}")
_GREEK_SYMBOLS = regex.compile(r"[Α-Ωα-ρσ-ωϑϕϵ]{,4}")  # a Greek word has an accent, a final sigma or length
_ODD_LETTER = regex.compile(r"[\p{L}--[a-z\p{Han}\p{Common}\p{Hiragana}\p{Katakana}]]", regex.V1)
_SPELT = regex.compile(r"[\p{L}--[\p{Han}\p{Common}]]{3,}", regex.V1)


def _if_odd(code: int) -> int | None:
    character = chr(code)
    return code if _OTHER_RUN.match(character * 2) or _ODD_LETTER.match(fold(character)) else None


_ONLY_ODD_LETTERS = Memo(_if_odd)  # a `str.translate` table that leaves nothing of most comments


def _is_word(run: str) -> bool:
    """Kaomoji and formulas borrow letters too, but singly, mirrored or each from another script."""
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in set(run) if letter.isalpha()}
    one_script = len(scripts) == 1 or scripts == {"HIRAGANA", "KATAKANA"}
    long_enough = len(set(run)) >= 3 or bool(_HANGUL_WORD.match(run))
    return one_script and long_enough and not _GREEK_SYMBOLS.fullmatch(run)


def _illegible_letters(folded: str) -> int:
    """Letters turned over, or taken from several scripts, in what looks like words."""
    words = _SPELT.findall(folded)
    odd = [letter for word in words for letter in _ODD_LETTER.findall(word)]
    is_odd = len(set(odd)) >= 3 and not all(map(_GREEK_SYMBOLS.fullmatch, odd))
    return len(odd) if is_odd and 4 * len(odd) >= sum(map(len, words)) and max(map(len, words)) >= 4 else 0


def foreign_letters(text: str) -> int:
    """How many characters belong to words in letters that no model reads."""
    if text.isascii() or not text.translate(_ONLY_ODD_LETTERS):
        return 0
    return sum(len(run) for run in _OTHER_RUN.findall(text) if _is_word(run)) or _illegible_letters(
        fold(text)
    )


def _pinyin_evidence(word: str) -> float:
    if not (syllables := syllables_of(word)):
        return -MOST_FROM_A_WORD if word in vocabulary.english() and len(word) > 2 else -1.0
    as_pinyin = CERTAIN + sum(vocabulary.pinyin().get(each, RARE) - CERTAIN for each in syllables)
    # The longer an unknown word, the more others it could have been.
    return as_pinyin - vocabulary.english().get(word, min(RARE, 5 - 0.8 * len(word)))


def _is_pinyin(words: list[str]) -> bool:
    spelt = [syllables for word in words if (syllables := syllables_of(word))]
    if len(spelt) < 0.7 * len(words) or len({each for syllables in spelt for each in syllables}) < 2:
        return False
    return sum(map(_pinyin_evidence, set(words))) >= PINYIN_EVIDENCE


def _is_foreign(words: set[str]) -> bool:
    english = {word: vocabulary.english().get(word, RARE) for word in words if len(word) > 1}
    if 2 * sum(frequency >= EVERYDAY_ENGLISH for frequency in english.values()) > len(english):
        return False
    # At first each language is taken to lack every word.
    lacking = {word: max(RARE - frequency, -MOST_FROM_A_WORD) for word, frequency in english.items()}
    gains: dict[str, float] = defaultdict(float)
    for word, in_english in english.items():
        for language, frequency in vocabulary.other_languages().get(word, ()):
            gain = min(max(frequency - in_english, -MOST_FROM_A_WORD), MOST_FROM_A_WORD)
            gains[language] += gain - lacking[word]
    return sum(lacking.values()) + max(gains.values(), default=0) >= FOREIGN_EVIDENCE


def is_pinyin(text: str) -> bool:
    """Whether the Latin words in folded text are Chinese."""
    return _is_pinyin(_WORD.findall(text))


def is_interleaved(text: str) -> bool:
    """Whether Chinese and English words take turns in folded text, as a few borrowed words do not."""
    if text.isascii() or not _RETURN_TO_LATIN.search(text):
        return False
    words = _WORD.findall(text)
    english = [word for word in words if len(word) > 1 and word in vocabulary.english()]
    spoken = [word for word in english if _pinyin_evidence(word) < 0]
    is_dense = len(HAN.findall(text)) <= HAN_A_WORD * len(words)
    is_spoken = len(set(spoken)) >= 2 or len(spoken) >= 3
    return is_dense and is_spoken and 2 * len(english) > len(words) and not _is_pinyin(words)


def latin_language(text: str) -> str:
    """The language of the Latin words in folded text: `zh` for pinyin, `other`, or in doubt `en`."""
    words = _WORD.findall(text.replace("’", "'"))
    if not words:
        return "en"
    if _is_pinyin(words):
        return "zh"
    if not text.isascii() and _illegible_letters(" ".join(words)):
        return "other"
    return "other" if len(words) > 1 and _is_foreign(set(words)) else "en"


def language_of(text: str) -> str:
    """`zh`, `en` or `other`, by which holds most of the text. A text with no words is `other`."""
    if _ONLY_CHINESE.fullmatch(text):
        return "zh"
    text = unicodedata.normalize("NFKC", text)
    # A Han character counts for a little more than a Latin word, which amid Chinese is often a name.
    words = {
        "zh": sum(map(len, _HAN_RUN.findall(text))),
        "en": len(LATIN_WORD.findall(text)) * 0.9,
        "other": sum(map(len, _OTHER_RUN.findall(text))) * 0.75 if foreign_letters(text) else 0,
    }
    language = max(words, key=words.__getitem__) if any(words.values()) else "other"
    return latin_language(fold(text)) if language == "en" else language
