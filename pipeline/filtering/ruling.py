"""What a judge decides about one comment."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pipeline.records import Candidate


class Finding(NamedTuple):
    candidate: Candidate
    confidence: float


class Ruling(NamedTuple):
    restored: list[Finding]  # by place, and not overlapping
    cut_short: bool


class Doubt(NamedTuple):
    """How one candidate fared, for `decloak explain`."""

    confidence: float
    evidence: dict[str, float]


class Judge(Protocol):
    version: str

    def rule(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Ruling]: ...

    def doubts(self, text: str, candidates: Sequence[Candidate]) -> dict[Candidate, Doubt]:
        """The evidence on each candidate that was weighed."""


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
