"""Dividing a comment between the languages' models, and each part into windows."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from lexicons.lexicon import NEUTRAL
from pipeline.classifying.passages import KINDS, Passage
from pipeline.classifying.tokens import TOKEN
from pipeline.text.language import HAN, LATIN_WORD, foreign_letters, latin_language
from pipeline.text.syllables import syllables_of

WINDOW_TOKENS = 160
OVERLAP_TOKENS = 16
CLOSE_UP_TOKENS = 16  # on each side of a word, at most
PADDING_RATIO = 4
MAX_WORD = 24

_LATIN_STRETCH = regex.compile(r"\p{Latin}[^\p{Han}]*")
_SENTENCE_ENDS = set("。.!?;…")


class Window(NamedTuple):
    language: str
    start: int
    passage: Passage


def _is_english(stretch: Passage) -> bool:
    """Whether Latin text amid Chinese is more than pinyin, initials or a name."""
    words = [
        word
        for word in LATIN_WORD.findall(stretch.text)
        if not (len(word) <= MAX_WORD and syllables_of(word))
    ]
    spoken = [word for word in words if regex.search("[aeiouy]", word)]
    return len(spoken) >= 2 or (bool(words) and any(mark.severity for mark in stretch.marks))


@lru_cache(1)  # the search for the plain wording asks just before `windows_of` does
def english_stretches(passage: Passage) -> tuple[tuple[int, int], ...]:
    stretches = [match.span() for match in _LATIN_STRETCH.finditer(passage.text)]
    return tuple([stretch for stretch in stretches if _is_english(passage.cut(*stretch))])


def _only(passage: Passage, stretches: Sequence[tuple[int, int]]) -> Passage:
    """Blank the rest, so that offsets hold."""
    characters = [" "] * len(passage.text)
    for start, end in stretches:
        characters[start:end] = passage.text[start:end]
    return Passage(
        "".join(characters), tuple(mark for mark in passage.marks if characters[mark.start] != " ")
    )


def _parts(passage: Passage) -> dict[str, Passage]:
    if not HAN.search(passage.text):
        language = latin_language(passage.text) if LATIN_WORD.search(passage.text) else "other"
        return {} if language == "other" else {language: passage}
    english = english_stretches(passage)
    if not english:
        return {"zh": passage}
    edges = [0, *(edge for stretch in english for edge in stretch), len(passage.text)]
    chinese = list(zip(edges[::2], edges[1::2], strict=True))
    return {"zh": _only(passage, chinese), "en": _only(passage, english)}


def has_unread_words(passage: Passage) -> bool:
    """Whether some of its words are in a language that no model reads."""
    return bool(foreign_letters(passage.text)) or (
        not HAN.search(passage.text) and latin_language(passage.text) == "other"
    )


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """Windows end with a sentence where one ends in their second half, and overlap where none does."""
    tokens = [match.span() for match in TOKEN.finditer(text)] if len(text) > WINDOW_TOKENS else []
    first = start = 0
    while len(tokens) - first > WINDOW_TOKENS:
        late = range(first + WINDOW_TOKENS // 2, first + WINDOW_TOKENS)
        ends = [at for at in late if text[tokens[at][0]] in _SENTENCE_ENDS]
        last = ends[-1] if ends else late[-1]
        yield start, tokens[last][1]
        first = last + 1 - (0 if ends else OVERLAP_TOKENS)
        start = tokens[first][0]
    yield start, len(text)


def _close_ups(part: Passage) -> Iterator[tuple[int, int]]:
    """The sentence around each abusive word, where so much else stands beside it as to drown it."""
    marks = [mark for mark in part.marks if KINDS[mark.kind] not in (None, NEUTRAL)]
    if not marks:
        return
    tokens = [match.span() for match in TOKEN.finditer(part.text)]
    ends = {at for at, (start, _) in enumerate(tokens) if part.text[start] in _SENTENCE_ENDS}
    last = -1
    for mark in marks:
        at = bisect_left(tokens, (mark.start, 0))
        if at <= last or at == len(tokens):
            continue
        before = range(at, max(at - CLOSE_UP_TOKENS, 0) - 1, -1)
        after = range(at, min(at + CLOSE_UP_TOKENS + 1, len(tokens)))
        first = next((each for each in before if each - 1 in ends), before[-1])
        last = next((each for each in after if each in ends), after[-1])
        if len(tokens) > PADDING_RATIO * (last + 1 - first):
            yield tokens[first][0], max(tokens[last][1], mark.end)


def windows_of(passage: Passage) -> list[Window]:
    """Nothing, if the passage holds no Chinese or English word."""
    return [
        Window(language, start, part.cut(start, end))
        for language, part in _parts(passage).items()
        for start, end in dict.fromkeys([*_stretches(part.text), *_close_ups(part)])
    ]
