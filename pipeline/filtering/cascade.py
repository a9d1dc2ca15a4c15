"""The judge of `balanced` and `fast`: cheap evidence first, a language model only where that is unsure."""

import math
from collections.abc import Mapping, Sequence

from pipeline.filtering import blend
from pipeline.filtering.candidates import CandidateSet, ScoredCandidate, without_overlaps
from pipeline.filtering.features import CONTEXT, NAMES
from pipeline.filtering.gate import Gate
from pipeline.filtering.judge import CandidateScore, Rewrite, Selection, probability
from pipeline.filtering.scorer import Scorer
from pipeline.records import Candidate
from pipeline.versions import fingerprint

HOPELESS = -9.0  # gate log odds that no other evidence can make up for
UNSURE = (-1.6, 1.6)  # log odds around the threshold within which the model is asked
MODEL_CONTEXT = {"zh": 8, "en": 40}  # characters on each side
FEWEST_QUESTIONS = 5  # that any comment may ask
CHARACTERS_A_QUESTION = 30  # and one more for so many, since a question costs as much as a short comment
MOST_QUESTIONS = 100  # for the model, about one comment


class CascadeJudge:
    def __init__(self, scorers: Mapping[str, Scorer], min_confidence: float) -> None:
        self._gate = Gate()
        self._scorers = scorers
        self._threshold = math.log(min_confidence / (1 - min_confidence))
        models = sorted((language, scorer.version) for language, scorer in scorers.items())
        numbers = (blend.WITHOUT_MODEL, blend.WITH_MODEL, UNSURE, MODEL_CONTEXT, min_confidence)
        self.version = fingerprint(self._gate.version, models, numbers)

    def select(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Selection]:
        return [
            Selection(
                [
                    Rewrite(case.candidate, probability(case.log_odds))
                    for case in self._accepted(candidate_set)
                ],
                candidate_set.cut_short,
            )
            for candidate_set in self.weigh(comments)
        ]

    def scores(self, text: str, candidates: Sequence[Candidate]) -> dict[Candidate, CandidateScore]:
        (candidate_set,) = self.weigh([(text, candidates)])
        scores = {}
        for case in candidate_set.cases:
            (row,) = self._gate.evidence.measure([candidate_set.question(case)])
            cheap = dict(zip(NAMES, row.tolist(), strict=True))
            evidence = {
                name: cheap[name] for name in ("trigram_gain", "surface_in_dictionary", "kept_share", "heat")
            }
            evidence["gate_log_odds"] = case.gate
            if case.model_gain is not None:
                evidence["model_gain"] = case.model_gain
            scores[case.candidate] = CandidateScore(probability(case.log_odds), evidence)
        return scores

    def weigh(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[CandidateSet]:
        """Each comment's candidates with their final odds."""
        candidate_sets = [
            CandidateSet(text, candidates, self._gate.hostility_weights) for text, candidates in comments
        ]
        self._ask_gate(
            [(candidate_set, case) for candidate_set in candidate_sets for case in candidate_set.cases]
        )
        # One cloak spoils the context of its neighbours, so they are read again with it restored.
        for candidate_set in candidate_sets:
            candidate_set.restored = [case.candidate for case in self._accepted(candidate_set)]
        self._ask_gate(
            [
                (candidate_set, case)
                for candidate_set in candidate_sets
                for case in (candidate_set.cases if candidate_set.restored else ())
                if case.gate > HOPELESS and candidate_set.restored_near(case.candidate, CONTEXT)
            ]
        )
        for language, scorer in self._scorers.items():
            self._ask_model(candidate_sets, language, scorer)
        return candidate_sets

    def _accepted(self, candidate_set: CandidateSet) -> list[ScoredCandidate]:
        return without_overlaps([case for case in candidate_set.cases if case.log_odds >= self._threshold])

    def _ask_gate(self, cases: list[tuple[CandidateSet, ScoredCandidate]]) -> None:
        found = self._gate.log_odds([candidate_set.question(case) for candidate_set, case in cases])
        for (_, case), log_odds in zip(cases, found, strict=True):
            case.gate = log_odds
            case.log_odds = blend.blend(case)

    def _ask_model(self, candidate_sets: list[CandidateSet], language: str, scorer: Scorer) -> None:
        asked = [
            (candidate_set, case)
            for candidate_set in candidate_sets
            for case in self._unsure(candidate_set, language)
        ]
        swaps = [candidate_set.swap(case.candidate, MODEL_CONTEXT[language]) for candidate_set, case in asked]
        for (_, case), diff in zip(asked, scorer.quick_prob_diff(swaps), strict=True):
            case.model_gain = -diff
            case.log_odds = blend.blend(case)

    def _unsure(self, candidate_set: CandidateSet, language: str) -> list[ScoredCandidate]:
        low, high = (self._threshold + margin for margin in UNSURE)
        sure = (case.candidate for case in candidate_set.cases if case.log_odds >= high)
        settled = {at for each in sure for at in range(each.start, each.end)}
        unsure = [
            case
            for case in candidate_set.cases
            if low < case.log_odds < high
            and _model_for(case.candidate) == language
            and not settled.issuperset(range(case.candidate.start, case.candidate.end))
        ]
        unsure.sort(key=lambda case: abs(case.log_odds - self._threshold))
        candidate_set.cut_short |= len(unsure) > MOST_QUESTIONS
        allowed = FEWEST_QUESTIONS + len(candidate_set.text) // CHARACTERS_A_QUESTION
        return unsure[: min(allowed, MOST_QUESTIONS)]


def _model_for(candidate: Candidate) -> str | None:
    """A Chinese model compares like with like only where characters stand for characters."""
    if candidate.word.isascii():
        return "en"
    return "zh" if blend.applies_to(candidate) else None
