"""What a model reads: unveiled text in one script and case, with the lexicon's words marked."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexicons.everyday import is_harmless
from lexicons.lexicon import NEUTRAL
from pipeline.records import OPEN, Span
from pipeline.text import folding
from pipeline.text.memo import Memo
from pipeline.text.reading import Reading, read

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
        if start == 0 and end == len(self.text) and all(mark.start < mark.end for mark in self.marks):
            return self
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


def _normalise_character(code: int) -> str:
    character = chr(code)
    if unicodedata.category(character) in ("Cc", "Cf", "Cs") and character != "\n":
        return " "
    narrow = unicodedata.normalize("NFKC", character)  # punctuation too, which matching leaves alone
    return folding.fold(narrow if len(narrow) == 1 else character)


_NORMALISED = Memo(_normalise_character)


def normalise(text: str) -> str:
    """Simplified script, plain width and lower case. Every character keeps its offset."""
    return text.translate(_NORMALISED)


def _mark(span: Span, start: int, end: int) -> Mark:
    is_weak = span.category not in KINDS or (span.category != NEUTRAL and not span.severity)
    if is_weak and is_harmless(span.word):
        # A user's everyday word. The models learned their marks on the bundled words, which say far more.
        return Mark(start, end, KINDS.index(None), 0)
    kind = KINDS.index(span.category if span.category in KINDS else "insult")
    return Mark(start, end, kind, 0 if span.category == NEUTRAL else min(span.severity, MAX_SEVERITY))


def _restored(reading: Reading, spans: Sequence[Span]) -> Iterator[tuple[int, int, Span | None]]:
    """The text as read, in stretches that are each one span or none. A span in markup is left out."""
    at = 0
    placed = [(place, span) for span in spans if (place := reading.place(span.start, span.end))]
    for (start, end), span in sorted(placed, key=lambda each: each[0]):
        if start >= at:
            yield at, start, None
            yield start, end, span
            at = end
    yield at, len(reading.text), None


def _passage(reading: Reading, spans: Sequence[Span], quoted: bool) -> Passage:
    text = reading.text
    if reading.quoted:
        kept = (reading.is_quoted(start) == quoted for start in reading.starts)
        text = "".join(character if is_kept else " " for character, is_kept in zip(text, kept, strict=True))
        spans = [span for span in spans if reading.is_quoted(span.start) == quoted]
    if not spans:
        return Passage(normalise(text))
    pieces, marks = [], []
    length = 0
    for start, end, span in _restored(reading, spans):
        pieces.append(span.word if span and span.cloak != OPEN else text[start:end])
        if span:
            marks.append(_mark(span, length, length + len(pieces[-1])))
        length += len(pieces[-1])
    return Passage(normalise("".join(pieces)), tuple(marks))


def passage_of(text: str, spans: Sequence[Span]) -> Passage:
    """The author's own words in `text`, as they are read and with their cloaked spans restored."""
    return _passage(read(text), spans, quoted=False)


def quotation_of(text: str, spans: Sequence[Span]) -> Passage | None:
    """Likewise the words that `text` quotes from others."""
    reading = read(text)
    return _passage(reading, spans, quoted=True) if reading.quoted else None


def own_spans(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    reading = read(text if spans else "")
    return tuple(span for span in spans if not reading.is_quoted(span.start))


def origins(text: str, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """For each character of `passage_of(text, spans)`, the stretch of `text` that it stands for."""
    reading = read(text)
    stretches: list[tuple[int, int]] = []
    for start, end, span in _restored(reading, own_spans(text, spans)):
        if span:
            stretches += [(span.start, span.end)] * (end - start if span.cloak == OPEN else len(span.word))
        else:
            stretches += zip(reading.starts[start:end], reading.ends[start:end], strict=True)
    return stretches
