"""The `paper` profile's judge: the language model alone, as published, and the paper's ablations."""

from collections.abc import Sequence
from typing import Literal

from pipeline.filtering.iterative import Search, filter_toxic_words
from pipeline.filtering.judge import CandidateScore, CandidateScores, Rewrite, Selection, probability
from pipeline.filtering.scorer import Scorer
from pipeline.records import Candidate
from pipeline.versions import fingerprint

Ablation = Literal["no-filter", "single-round", "left-context"]


class PaperJudge:
    def __init__(self, scorer: Scorer, ablation: Ablation | None = None) -> None:
        self._scorer = scorer
        self._ablation = ablation
        self.version = fingerprint("paper", scorer.version, ablation)

    def _search(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Search]:
        searches = [
            Search(
                text,
                # An open word in traditional script keeps its surface.
                [each for each in candidates if each.tricks or text[each.start : each.end] == each.word],
                left_context_only=self._ablation == "left-context",
            )
            for text, candidates in comments
        ]
        if self._ablation == "no-filter":
            for search in searches:
                search.replace_all(search.waiting)
        else:
            filter_toxic_words(searches, self._scorer, single_round=self._ablation == "single-round")
        return searches

    def select(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Selection]:
        return [
            Selection(_merged(search, text), search.cut_short)
            for (text, _), search in zip(comments, self._search(comments), strict=True)
        ]

    def explain(self, text: str, candidates: Sequence[Candidate]) -> tuple[Selection, CandidateScores]:
        (search,) = self._search([(text, candidates)])
        return Selection(_merged(search, text), search.cut_short), {
            each: CandidateScore(probability(-diff), {"model_gain": -diff})
            for each, diff in search.prob_diffs.items()
        }


def _merged(search: Search, original: str) -> list[Rewrite]:
    """The loop may replace overlapping words. Each run of them becomes one finding."""
    runs: list[list[Candidate]] = []
    end = 0
    for candidate in sorted(search.replaced):
        if candidate.start >= end:
            runs.append([])
        runs[-1].append(candidate)
        end = max(end, candidate.end)
    rewrites = []
    for run in runs:
        start, end = run[0].start, max(each.end for each in run)
        word = search.text[start:end]
        if word != original[start:end]:
            worst = max(run, key=lambda each: (each.word == word, each.severity))
            diff = max(search.prob_diffs.get(each, 0.0) for each in run)
            merged = worst._replace(start=start, end=end, word=word, tricks=("homophone",))
            rewrites.append(Rewrite(merged, probability(-diff)))
    return rewrites
