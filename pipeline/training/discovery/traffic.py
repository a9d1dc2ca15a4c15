"""The comments under study. They wait in a temporary file, so that memory does not grow with their number."""

import tempfile
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from pipeline.records import OPEN, Label, Verdict
from pipeline.text.folding import fold
from pipeline.text.reading import read


class Observation(NamedTuple):
    """What discovery keeps of one verdict."""

    id: str
    author: str | None
    text: str
    folded: str  # as read, without markup, links or names
    spans: list[tuple[int, int, str | None]]  # in `folded`: known abuse, and rewrites with their word
    abuse: float
    allowed: bool
    missed: bool  # a moderator found abuse where the model found none
    timestamp: int | None


def observe(verdict: Verdict, author: str | None = None, corrected: Label | None = None) -> Observation:
    reading = read(verdict.text)
    spans = [
        (*place, None if span.cloak == OPEN else span.word)
        for span in verdict.spans
        if (span.cloak != OPEN or span.severity) and (place := reading.place(span.start, span.end))
    ]
    abuse = 1 - verdict.scores["normal"] if verdict.scores else 0.0
    return Observation(
        id=verdict.id,
        author=author,
        text=verdict.text,
        folded=fold(reading.text),
        spans=spans,
        abuse=abuse if corrected is None else float(corrected != "normal"),
        allowed=verdict.action == "allow",
        missed=corrected in ("offensive", "hate") and verdict.label == "normal",
        timestamp=verdict.source.timestamp if verdict.source else None,
    )


class Traffic:
    """Add every observation before reading any."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.comments = 0
        self._abuse = 0.0

    def add(self, observation: Observation) -> None:
        self._file.write(orjson.dumps(tuple(observation)) + b"\n")
        self.comments += 1
        self._abuse += observation.abuse

    @property
    def mean_abuse(self) -> float:
        return self._abuse / max(self.comments, 1)

    def __iter__(self) -> Iterator[tuple[int, Observation]]:
        """Each observation, with the offset at which `at` finds it again."""
        offset = self._file.seek(0)
        for line in self._file:
            yield offset, Observation(*orjson.loads(line))
            offset += len(line)

    def at(self, offset: int) -> Observation:
        self._file.seek(offset)
        return Observation(*orjson.loads(self._file.readline()))

    def close(self) -> None:
        self._file.close()
