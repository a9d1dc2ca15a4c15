"""Telling a comment's language from its script."""

import unicodedata

import regex

HAN = regex.compile(r"\p{Han}")
LATIN_WORD = regex.compile(r"\p{Latin}{2,}")
# The 3,755 everyday characters, which GB 2312 lists first.
EVERYDAY_HAN = b"".join(bytes([0xB0 + at // 94, 0xA1 + at % 94]) for at in range(3755)).decode("gb2312")
_OTHER_RUN = regex.compile(r"(?:[\p{L}--[\p{Han}\p{Latin}\p{Common}]]\p{M}*){2,}", regex.V1)
_HANGUL_WORD = regex.compile(r"[가-힣]{2,}")


def _is_word(run: str) -> bool:
    """Kaomoji borrow letters too, but singly, mirrored or each from another script."""
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in run if letter.isalpha()}
    one_script = len(scripts) == 1 or scripts == {"HIRAGANA", "KATAKANA"}
    return one_script and (len(set(run)) >= 3 or bool(_HANGUL_WORD.match(run)))


def foreign_letters(text: str) -> int:
    """How many characters belong to words in a script that no model reads."""
    return sum(len(run) for run in _OTHER_RUN.findall(text) if _is_word(run))


def language_of(text: str) -> str:
    """`zh`, `en` or `other`, by which holds most of the text. A text with no words is `other`."""
    text = unicodedata.normalize("NFKC", text)
    # A Han character counts for a little more than a Latin word, which amid Chinese is often a name.
    words = {
        "zh": len(HAN.findall(text)),
        "en": len(LATIN_WORD.findall(text)) * 0.9,
        "other": sum(map(len, _OTHER_RUN.findall(text))) * 0.75 if foreign_letters(text) else 0,
    }
    return max(words, key=words.__getitem__) if any(words.values()) else "other"
