"""A proposed change to the site's lexicon, as `decloak discover` prints it and the page lists it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pipeline.records import Record

EXAMPLES = 5
LONGEST_EXAMPLE = 300  # characters


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal(Record):
    kind: Literal["word", "allow"] = "word"
    surface: str
    word: str | None  # its plain reading; for an allow phrase, the word that it was wrongly read as
    cloak: str | None = None
    count: int  # comments that hold it; for an allow phrase, those in which the rewrite was rejected
    allowed: int | None = None
    trend: float | None = None
    score: float | None = None
    examples: tuple[str, ...] = ()


class ExampleSource(NamedTuple):
    comment_id: str
    author: str | None


def excerpt(text: str, start: int) -> str:
    """The whole comment, or the part of a long one around `start`."""
    first = min(max(start - LONGEST_EXAMPLE // 2, 0), max(len(text) - LONGEST_EXAMPLE, 0))
    last = first + LONGEST_EXAMPLE
    return "…" * (first > 0) + text[first:last] + "…" * (last < len(text))
