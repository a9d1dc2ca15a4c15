"""The few numbers that turn the gate's odds and the model's gain into a calibrated probability."""

from operator import mul
from typing import NamedTuple

from pipeline.filtering.candidates import ScoredCandidate
from pipeline.records import Candidate

LARGEST_GAIN = 15  # nats; past this the model is only saying that a character is rare


class Terms(NamedTuple):
    """One value a term, or one weight."""

    bias: float
    gate: float
    character_gain: float = 0  # the model's gain, for a word of one character
    word_gain: float = 0  # and for a longer word


# Printed by `python -m recipes.gate.blend`.
WITHOUT_MODEL = Terms(bias=0.17, gate=0.7, character_gain=0, word_gain=0)
WITH_MODEL = Terms(bias=0.42, gate=0.5, character_gain=0.21, word_gain=0.09)


def applies_to(candidate: Candidate) -> bool:
    """The weights are fitted on characters that stand for characters."""
    return set(candidate.tricks) - {"alias"} in ({"homophone"}, {"lookalike"}, {"homophone", "lookalike"})


def terms(case: ScoredCandidate) -> Terms:
    gain = max(-LARGEST_GAIN, min(case.model_gain or 0.0, LARGEST_GAIN))
    single = len(case.candidate.word) == 1
    return Terms(1, case.gate, gain * single, gain * (not single))


def blend(case: ScoredCandidate) -> float:
    values = terms(case)
    if not applies_to(case.candidate):
        return case.gate + WITH_MODEL.word_gain * values.word_gain
    weights = WITHOUT_MODEL if case.model_gain is None else WITH_MODEL
    prior = 0 if "alias" in case.candidate.tricks else case.candidate.prior  # an alias is no chance match
    return prior + sum(map(mul, weights, values))
