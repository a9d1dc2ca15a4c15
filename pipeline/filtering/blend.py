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
    other_cloaks: float  # whoever disguises one word tends to disguise more
    model_gain: float


# Printed by `python -m benchmarks.recipes.blend`.
WITHOUT_MODEL = Terms(bias=-0.5, gate=1, one_character=0, other_cloaks=0.5, model_gain=0)
WITH_MODEL = Terms(bias=-0.5, gate=1, one_character=0, other_cloaks=0.5, model_gain=0.2)


def applies_to(candidate: Candidate) -> bool:
    """The weights are fitted on characters that stand for characters."""
    return set(candidate.tricks) - {"alias"} in ({"homophone"}, {"lookalike"}, {"homophone", "lookalike"})


def terms(case: Case) -> Terms:
    gain = max(-LARGEST_GAIN, min(case.model_gain or 0.0, LARGEST_GAIN))
    return Terms(1, case.gate, len(case.candidate.word) == 1, math.log1p(min(case.other_cloaks, 3)), gain)


def blend(case: Case) -> float:
    weights = WITHOUT_MODEL if case.model_gain is None else WITH_MODEL
    return sum(map(mul, weights, terms(case)))
