"""What a model reads: unveiled text in one script and case, with the lexicon's words marked."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lexicons.lexicon import NEUTRAL
from pipeline.records import OPEN, Span
from pipeline.text import folding

# Stored weights depend on these positions. A category that is not here reads as an insult.
KINDS = (None, NEUTRAL, "insult", "slur", "profanity", "sexual", "threat")
MAX_SEVERITY = 3


class Mark(NamedTuple):
    start: int
    end: int
    kind: int
    severity: int  # 0 for a word that is no evidence of abuse


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    marks: tuple[Mark, ...] = ()

    def cut(self, start: int, end: int) -> "Passage":
        marks = tuple(
            mark._replace(start=max(mark.start, start) - start, end=min(mark.end, end) - start)
            for mark in self.marks
            if mark.start < end and mark.end > start
        )
        return Passage(self.text[start:end], marks)

    def marks_on(self, offsets: np.ndarray) -> np.ndarray:
        """The kind and severity of each token, given as a (start, end) row."""
        marked = np.zeros((len(offsets), 2), np.int64)
        for start, end, kind, severity in self.marks:
            marked[(offsets[:, 0] < end) & (offsets[:, 1] > start)] = kind, severity
        return marked


@lru_cache(maxsize=65_536)
def _normalise_character(character: str) -> str:
    if unicodedata.category(character) in ("Cc", "Cf", "Cs") and character != "\n":
        return " "
    narrow = unicodedata.normalize("NFKC", character)  # punctuation too, which matching leaves alone
    return folding.fold(narrow if len(narrow) == 1 else character)


def normalise(text: str) -> str:
    """Simplified script, plain width and lower case. Every character keeps its offset."""
    return "".join(map(_normalise_character, text))


def _mark(span: Span, start: int, end: int) -> Mark:
    kind = KINDS.index(span.category if span.category in KINDS else "insult")
    return Mark(start, end, kind, 0 if span.category == NEUTRAL else min(span.severity, MAX_SEVERITY))


def passage_of(text: str, spans: Sequence[Span]) -> Passage:
    """`text` with its cloaked spans restored. Its marks are in the order of `spans`."""
    pieces, marks = [], []
    read = written = 0
    for span in spans:
        word = span.surface if span.cloak == OPEN else span.word
        start = written + span.start - read
        read, written, before = span.end, start + len(word), text[read : span.start]
        pieces += [before, word]
        marks.append(_mark(span, start, written))
    return Passage(normalise("".join([*pieces, text[read:]])), tuple(marks))


def origins(passage: Passage, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """For each character of `passage_of(text, spans)`, the stretch of `text` that it stands for."""
    stretches: list[tuple[int, int]] = []
    read = 0
    for span, mark in zip(spans, passage.marks, strict=True):
        stretches += [(at, at + 1) for at in range(read, span.start)]
        stretches += [(span.start, span.end)] * (mark.end - mark.start)
        read = span.end
    return stretches + [(at, at + 1) for at in range(read, read + len(passage.text) - len(stretches))]
