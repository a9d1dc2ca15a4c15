"""The judge of `balanced` and `fast`: cheap evidence first, a language model only where that is unsure."""

import math
from collections.abc import Mapping, Sequence

from pipeline.filtering import blend
from pipeline.filtering.candidates import CandidateSet, ScoredCandidate, candidate_sets_of, without_overlaps
from pipeline.filtering.features import CONTEXT
from pipeline.filtering.gate import Gate
from pipeline.filtering.judge import CandidateScore, CandidateScores, Rewrite, Selection, probability
from pipeline.filtering.scorer import Scorer
from pipeline.records import Candidate
from pipeline.versions import fingerprint

HOPELESS = -9.0  # gate log odds that no other evidence can make up for
UNSURE = (-1.6, 1.6)  # log odds around the threshold within which the model is asked
MODEL_CONTEXT = {"zh": 8, "en": 40}  # characters on each side
FEWEST_QUESTIONS = 5  # that any comment may ask
CHARACTERS_A_QUESTION = 30  # and one more for so many, since a question costs as much as a short comment
MOST_QUESTIONS = 100  # for the model, about one comment
SHOWN_FEATURES = {  # by their published names in an explanation
    "trigram_gain": "trigram_gain",
    "word_frequency_gain": "word_frequency_gain",
    "surface_in_dictionary": "surface_in_dictionary",
    "kept_share": "kept_share",
    "heat": "hostility",
}


class CascadeJudge:
    def __init__(self, scorers: Mapping[str, Scorer], min_confidence: float) -> None:
        self._gate = Gate()
        self._scorers = scorers
        self._threshold = math.log(min_confidence / (1 - min_confidence))
        models = sorted((language, scorer.version) for language, scorer in scorers.items())
        priors = blend.NEUTRAL_PRIOR, blend.PRONOUN_PRIOR, blend.ALIAS_SHARE
        numbers = (blend.WITHOUT_MODEL, blend.WITH_MODEL, priors, UNSURE, MODEL_CONTEXT, min_confidence)
        self.version = fingerprint(self._gate.version, models, numbers)

    def select(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Selection]:
        return list(map(self._selection, self.weigh(comments)))

    def explain(self, text: str, candidates: Sequence[Candidate]) -> tuple[Selection, CandidateScores]:
        (candidate_set,) = self.weigh([(text, candidates)])
        questions = list(map(candidate_set.question, candidate_set.scored))
        columns = self._gate.features.measure(questions) if questions else {}
        scores = {}
        for row, scored in enumerate(candidate_set.scored):
            evidence = {shown: float(columns[name][row]) for shown, name in SHOWN_FEATURES.items()}
            evidence["gate_log_odds"] = scored.gate
            if scored.model_gain is not None:
                evidence["model_gain"] = scored.model_gain
            scores[scored.candidate] = CandidateScore(probability(scored.log_odds), evidence)
        return self._selection(candidate_set), scores

    def weigh(self, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[CandidateSet]:
        """Each comment's candidates with their final odds."""
        candidate_sets = candidate_sets_of(comments, self._gate.hostility_weights)
        judged = [each for each in candidate_sets if each.scored]
        self._ask_gate(
            [(candidate_set, scored) for candidate_set in judged for scored in candidate_set.scored]
        )
        # One cloak spoils the context of its neighbours, so they are read again with it restored.
        for candidate_set in judged:
            candidate_set.restored = [scored.candidate for scored in self._accepted(candidate_set)]
        self._ask_gate(
            [
                (candidate_set, scored)
                for candidate_set in judged
                for scored in (candidate_set.scored if candidate_set.restored else ())
                if scored.gate > HOPELESS and candidate_set.restored_near(scored.candidate, CONTEXT)
            ]
        )
        for language, scorer in self._scorers.items():
            self._ask_model(judged, language, scorer)
        return candidate_sets

    def _selection(self, candidate_set: CandidateSet) -> Selection:
        rewrites = [
            Rewrite(each.candidate, probability(each.log_odds)) for each in self._accepted(candidate_set)
        ]
        return Selection(rewrites, candidate_set.cut_short)

    def _accepted(self, candidate_set: CandidateSet) -> list[ScoredCandidate]:
        return without_overlaps(
            [scored for scored in candidate_set.scored if scored.log_odds >= self._threshold]
        )

    def _ask_gate(self, candidates: list[tuple[CandidateSet, ScoredCandidate]]) -> None:
        if not candidates:
            return
        found = self._gate.log_odds([candidate_set.question(scored) for candidate_set, scored in candidates])
        for (_, scored), log_odds in zip(candidates, found, strict=True):
            scored.gate = log_odds
            scored.log_odds = blend.blend(scored)

    def _ask_model(self, candidate_sets: list[CandidateSet], language: str, scorer: Scorer) -> None:
        asked = [
            (candidate_set, scored)
            for candidate_set in candidate_sets
            for scored in self._unsure(candidate_set, language)
        ]
        swaps = [
            candidate_set.swap(scored.candidate, MODEL_CONTEXT[language]) for candidate_set, scored in asked
        ]
        for (_, scored), diff in zip(asked, scorer.quick_prob_diff(swaps), strict=True):
            scored.model_gain = -diff
            scored.log_odds = blend.blend(scored)

    def _unsure(self, candidate_set: CandidateSet, language: str) -> list[ScoredCandidate]:
        low, high = (self._threshold + margin for margin in UNSURE)
        sure = (scored.candidate for scored in candidate_set.scored if scored.log_odds >= high)
        settled = {at for each in sure for at in range(each.start, each.end)}
        unsure = [
            scored
            for scored in candidate_set.scored
            if low < scored.log_odds < high
            and _model_for(scored.candidate) == language
            and not settled.issuperset(range(scored.candidate.start, scored.candidate.end))
        ]
        unsure.sort(key=lambda scored: abs(scored.log_odds - self._threshold))
        candidate_set.cut_short |= len(unsure) > MOST_QUESTIONS
        allowed = FEWEST_QUESTIONS + len(candidate_set.text) // CHARACTERS_A_QUESTION
        return unsure[: min(allowed, MOST_QUESTIONS)]


def _model_for(candidate: Candidate) -> str | None:
    """A Chinese model compares like with like only where characters stand for characters."""
    if candidate.word.isascii():
        return "en"
    return "zh" if blend.applies_to(candidate) else None
