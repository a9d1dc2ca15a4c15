"""One comment's candidates while the evidence on them comes in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.filtering.features import CONTEXT, Question
from pipeline.filtering.hostility import hostilities
from pipeline.filtering.scorer import Swap
from pipeline.records import Candidate
from pipeline.text.folding import fold


@dataclass(slots=True, eq=False)
class ScoredCandidate:
    """A candidate, and what is known of it so far."""

    candidate: Candidate
    surface: str  # folded
    hostility: float = 0.0
    gate: float = 0.0  # log odds on cheap evidence
    model_gain: float | None = None  # log P(word) - log P(surface), if the language model was asked
    log_odds: float = 0.0  # on all the evidence


def _extends(outer: Candidate, inner: Candidate) -> bool:
    """Whether `outer` reads all that `inner` does, and more: 沙比 as 傻逼, around 沙 as 傻."""
    return outer.start <= inner.start and inner.end <= outer.end and inner.word in outer.word


def without_overlaps(candidates: list[ScoredCandidate]) -> list[ScoredCandidate]:
    """The likeliest candidates that do not overlap, by place. A word inherits the odds of its parts."""
    if len(candidates) < 2:
        return candidates
    by_start: dict[int, list[ScoredCandidate]] = {}
    for scored in candidates:
        by_start.setdefault(scored.candidate.start, []).append(scored)

    def rank(scored: ScoredCandidate) -> tuple[float, int]:
        outer = scored.candidate
        inside = (other for at in range(outer.start, outer.end) for other in by_start.get(at, ()))
        return max(
            other.log_odds for other in inside if _extends(outer, other.candidate)
        ), outer.end - outer.start

    taken: set[int] = set()
    chosen = []
    for scored in sorted(candidates, key=rank, reverse=True):
        places = range(scored.candidate.start, scored.candidate.end)
        if taken.isdisjoint(places):
            taken.update(places)
            chosen.append(scored)
    return sorted(chosen, key=lambda scored: scored.candidate.start)


def _worth_judging(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The cloaked candidates, less those inside an open word: 山西 is not a way to write 陕西."""
    open_until: dict[int, int] = {}
    for each in candidates:
        if not each.tricks:
            open_until.update(
                {at: max(each.end, open_until.get(at, 0)) for at in range(each.start, each.end)}
            )
    return [each for each in candidates if each.tricks and each.end > open_until.get(each.start, 0)]


class CandidateSet:
    def __init__(self, text: str, candidates: Sequence[Candidate]) -> None:
        worth_judging = _worth_judging(candidates) if candidates else []
        self.text = text
        self.folded = fold(text) if worth_judging else ""  # only a candidate's context is ever read
        self.scored = [ScoredCandidate(each, self.folded[each.start : each.end]) for each in worth_judging]
        self.restored: list[Candidate] = []  # in order; context is read with these in place
        self.cut_short = False

    def restored_near(self, candidate: Candidate, reach: int) -> list[Candidate]:
        first = bisect_right(self.restored, candidate.start - reach, key=lambda each: each.end)
        near = self.restored[
            first : bisect_left(self.restored, candidate.end + reach, key=lambda each: each.start)
        ]
        return [each for each in near if each.end <= candidate.start or each.start >= candidate.end]

    def swap(self, candidate: Candidate, reach: int) -> Swap:
        """The candidate with `reach` characters on each side."""
        start, end = candidate.start, candidate.end
        if self.restored and (near := self.restored_near(candidate, reach)):
            before = self._read(max(0, start - reach), start, [each for each in near if each.end <= start])
            after = self._read(end, end + reach, [each for each in near if each.start >= end])
        else:
            before, after = self.folded[max(0, start - reach) : start], self.folded[end : end + reach]
        return Swap(before[-reach:], self.folded[start:end], fold(candidate.word), after[:reach])

    def question(self, scored: ScoredCandidate) -> Question:
        candidate = scored.candidate
        written = self.text[candidate.start : candidate.end]
        return Question(self.swap(candidate, CONTEXT), candidate.tricks, scored.hostility, written)

    def _read(self, start: int, end: int, restored: list[Candidate]) -> str:
        parts = []
        for each in restored:
            parts += [self.folded[start : each.start], fold(each.word)]
            start = each.end
        return "".join(parts) + self.folded[start:end]


def candidate_sets_of(
    comments: Sequence[tuple[str, Sequence[Candidate]]], hostility_weights: np.ndarray
) -> list[CandidateSet]:
    """One for each comment, with the hostility around each candidate."""
    candidate_sets = [CandidateSet(text, candidates) for text, candidates in comments]
    judged = [each for each in candidate_sets if each.scored]
    texts = [each.folded for each in judged]
    for candidate_set, hostility in zip(judged, hostilities(texts, hostility_weights), strict=True):
        for scored in candidate_set.scored:
            scored.hostility = hostility.around(scored.candidate.start, scored.candidate.end)
    return candidate_sets
