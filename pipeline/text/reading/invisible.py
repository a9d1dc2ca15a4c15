"""Characters that show nothing: those that pad a word, and the one that makes text run backwards."""

import regex

from pipeline.text import vocabulary
from pipeline.text.folding import fold
from pipeline.text.language import LATIN_WORD
from pipeline.text.reading.edits import BARRIER, EditedText
from pipeline.text.words import segments

OVERRIDE = "\N{RIGHT-TO-LEFT OVERRIDE}"
REACH = 16  # letters, on each side of a gap

_OVERRIDDEN = regex.compile(r"(?<=\u202e)[^\u202c\u202d\u202e]+")
_UNSEEN = (
    r"[[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\u2800"
    r"\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20f0\ufe20-\ufe2f"  # marks piled on
    rf"{BARRIER}]--[\t\n\r\u20e3]]"
)
# A joiner or a selector after an emoji is part of it.
_INVISIBLE = regex.compile(
    rf"{_UNSEEN}(?<![\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}](?:\ufe0f?\u200d|\ufe0f)){_UNSEEN}*",
    regex.V1,
)
_LETTERS_BEFORE = regex.compile(r"(?r)[A-Za-z]*")
_LETTERS_AFTER = regex.compile(r"[A-Za-z]*")


def words_around(match: regex.Match[str]) -> tuple[str, str]:
    """The Latin letters that touch a match on each side, in lower case."""
    text, (start, end) = match.string, match.span()
    before = _LETTERS_BEFORE.match(text, max(start - REACH, 0), start)
    after = _LETTERS_AFTER.match(text, end, end + REACH)
    assert before and after
    return before.group().lower(), after.group().lower()


def is_word(letters: str) -> bool:
    return letters in vocabulary.english() or letters in vocabulary.listed_words()


def closed_up(match: regex.Match[str]) -> str:
    """What is left of something that takes no room: nothing, or a space where it parted two words."""
    before, after = words_around(match)
    if len(before) < 2 or len(after) < 2 or len(before + after) < 5 or is_word(before + after):
        return ""
    frequencies = (vocabulary.english().get(word, 0) for word in (before, after))
    return " " if min(frequencies) >= vocabulary.COMMON else ""


def _legibility(text: str) -> float:
    folded = fold(text)
    latin = sum(len(word) for word in LATIN_WORD.findall(folded) if is_word(word))
    return latin - len(segments(folded))


def undo_overrides(text: EditedText) -> None:
    """Overridden text is shown backwards. It stays as stored if it reads better so."""
    if OVERRIDE in text.text:
        runs = _OVERRIDDEN.finditer(text.text)
        text.reverse([run.span() for run in runs if _legibility(run[0][::-1]) >= _legibility(run[0])])


def drop_invisible(text: EditedText) -> None:
    text.replace(_INVISIBLE, closed_up, "noise")
