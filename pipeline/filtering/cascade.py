"""The judge of `balanced` and `fast`: cheap evidence first, a language model only where that is unsure."""

import math
from collections.abc import Mapping, Sequence

from pipeline.filtering import blend
from pipeline.filtering.draft import Case, Draft, without_overlaps
from pipeline.filtering.evidence import CONTEXT, NAMES
from pipeline.filtering.gate import Gate
from pipeline.filtering.ruling import Doubt, Finding, Ruling, probability
from pipeline.filtering.scorer import Scorer
from pipeline.records import Candidate
from pipeline.versions import fingerprint

HOPELESS = -9.0  # gate log odds that no other evidence can make up for
UNSURE = (-1.6, 1.6)  # log odds around the threshold within which the model is asked
MODEL_CONTEXT = {"zh": 8, "en": 40}  # characters on each side
MOST_QUESTIONS = 100  # for the model, about one comment


class CascadeJudge:
    def __init__(self, scorers: Mapping[str, Scorer], min_confidence: float) -> None:
        self._gate = Gate()
        self._scorers = scorers
        self._threshold = math.log(min_confidence / (1 - min_confidence))
        models = sorted((language, scorer.version) for language, scorer in scorers.items())
        numbers = (blend.WITHOUT_MODEL, blend.WITH_MODEL, UNSURE, MODEL_CONTEXT, min_confidence)
        self.version = fingerprint(self._gate.version, models, numbers)

    def rule(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Ruling]:
        return [
            Ruling(
                [Finding(case.candidate, probability(case.log_odds)) for case in self._accepted(draft)],
                draft.cut_short,
            )
            for draft in self.weigh(comments)
        ]

    def doubts(self, text: str, candidates: Sequence[Candidate]) -> dict[Candidate, Doubt]:
        (draft,) = self.weigh([(text, candidates)])
        doubts = {}
        for case in draft.cases:
            (row,) = self._gate.evidence.measure([draft.question(case)])
            cheap = dict(zip(NAMES, row.tolist(), strict=True))
            evidence = {
                name: cheap[name] for name in ("trigram_gain", "surface_in_dictionary", "kept_share", "heat")
            }
            evidence["gate_log_odds"] = case.gate
            if case.model_gain is not None:
                evidence["model_gain"] = case.model_gain
            doubts[case.candidate] = Doubt(probability(case.log_odds), evidence)
        return doubts

    def weigh(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Draft]:
        """Each comment's candidates with their final odds."""
        drafts = [Draft(text, candidates, self._gate.heat_weights) for text, candidates in comments]
        self._ask_gate([(draft, case) for draft in drafts for case in draft.cases])
        # One cloak spoils the context of its neighbours, so they are read again with it restored.
        for draft in drafts:
            draft.restored = [case.candidate for case in self._accepted(draft)]
        self._ask_gate(
            [
                (draft, case)
                for draft in drafts
                for case in (draft.cases if draft.restored else ())
                if case.gate > HOPELESS and draft.restored_near(case.candidate, CONTEXT)
            ]
        )
        for language, scorer in self._scorers.items():
            self._ask_model(drafts, language, scorer)
        return drafts

    def _accepted(self, draft: Draft) -> list[Case]:
        return without_overlaps([case for case in draft.cases if case.log_odds >= self._threshold])

    def _ask_gate(self, cases: list[tuple[Draft, Case]]) -> None:
        found = self._gate.log_odds([draft.question(case) for draft, case in cases])
        for (_, case), log_odds in zip(cases, found, strict=True):
            case.gate = log_odds
            case.log_odds = blend.blend(case)

    def _ask_model(self, drafts: list[Draft], language: str, scorer: Scorer) -> None:
        asked = [(draft, case) for draft in drafts for case in self._unsure(draft, language)]
        swaps = [draft.swap(case.candidate, MODEL_CONTEXT[language]) for draft, case in asked]
        for (_, case), diff in zip(asked, scorer.glance(swaps), strict=True):
            case.model_gain = -diff
            case.log_odds = blend.blend(case)

    def _unsure(self, draft: Draft, language: str) -> list[Case]:
        low, high = (self._threshold + margin for margin in UNSURE)
        sure = (case.candidate for case in draft.cases if case.log_odds >= high)
        settled = {at for each in sure for at in range(each.start, each.end)}
        unsure = [
            case
            for case in draft.cases
            if low < case.log_odds < high
            and _model_for(case.candidate) == language
            and not settled.issuperset(range(case.candidate.start, case.candidate.end))
        ]
        unsure.sort(key=lambda case: abs(case.log_odds - self._threshold))
        draft.cut_short |= len(unsure) > MOST_QUESTIONS
        return unsure[:MOST_QUESTIONS]


def _model_for(candidate: Candidate) -> str | None:
    """A Chinese model compares like with like only where characters stand for characters."""
    if candidate.word.isascii():
        return "en"
    return "zh" if blend.applies_to(candidate) else None
