"""What a judge decides about one comment."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pipeline.records import Candidate


class Rewrite(NamedTuple):
    candidate: Candidate
    confidence: float


class Selection(NamedTuple):
    restored: list[Rewrite]  # by place, and not overlapping
    cut_short: bool


class CandidateScore(NamedTuple):
    """How one candidate fared, for `decloak explain`."""

    confidence: float
    evidence: dict[str, float]


CandidateScores = dict[Candidate, CandidateScore]


class Judge(Protocol):
    version: str

    def select(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Selection]: ...

    def explain(self, text: str, candidates: Sequence[Candidate]) -> tuple[Selection, CandidateScores]:
        """One comment's selection, with the evidence on each candidate that was weighed."""


def probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
