"""The few numbers that combine the gate's odds with the rest into a calibrated probability."""

import math
from operator import mul
from typing import NamedTuple

from pipeline.filtering.draft import Case
from pipeline.records import Candidate

LARGEST_GAIN = 15  # nats; past this the model is only saying that a character is rare


class Terms(NamedTuple):
    """One value a term, or one weight."""

    bias: float
    gate: float
    one_character: float
    heat: float
    other_cloaks: float  # whoever disguises one word tends to disguise more
    character_gain: float = 0  # the model's gain, for a word of one character
    word_gain: float = 0  # and for a longer word, whose masked characters cannot see each other


# Printed by `python -m benchmarks.recipes.blend`.
WITHOUT_MODEL = Terms(
    bias=0.54, gate=0.65, one_character=0.17, heat=-0.15, other_cloaks=-0.03, character_gain=0, word_gain=0
)
WITH_MODEL = Terms(
    bias=0.72,
    gate=0.52,
    one_character=0.04,
    heat=-0.12,
    other_cloaks=-0.12,
    character_gain=0.23,
    word_gain=0.06,
)


def applies_to(candidate: Candidate) -> bool:
    """The weights are fitted on characters that stand for characters."""
    return set(candidate.tricks) - {"alias"} in ({"homophone"}, {"lookalike"}, {"homophone", "lookalike"})


def terms(case: Case) -> Terms:
    gain = max(-LARGEST_GAIN, min(case.model_gain or 0.0, LARGEST_GAIN))
    single = len(case.candidate.word) == 1
    others = math.log1p(min(case.other_cloaks, 3))
    return Terms(1, case.gate, single, case.heat, others, gain * single, gain * (not single))


def blend(case: Case) -> float:
    values = terms(case)
    if not applies_to(case.candidate):
        return case.gate + WITH_MODEL.word_gain * values.word_gain
    weights = WITHOUT_MODEL if case.model_gain is None else WITH_MODEL
    return case.candidate.prior + sum(map(mul, weights, values))
