"""The few numbers that turn the gate's odds and the model's gain into a calibrated probability."""

from functools import lru_cache
from operator import mul
from typing import NamedTuple

from lexicons.lexicon import NEUTRAL
from pipeline.filtering.candidates import ScoredCandidate
from pipeline.records import Candidate

LARGEST_GAIN = 15  # nats; past this the model is only saying that a character is rare
# Log odds. The gate learns from disguises made on purpose, and real comments hold far fewer of these two.
NEUTRAL_PRIOR = -0.5  # a group's plain name, which has no need to hide
PRONOUN_PRIOR = -2.5  # 她 or 它 for 他
ALIAS_SHARE = 0.2  # of a long lexicon's prior, since an alias is seldom a chance match
PRONOUNS = str.maketrans("她它", "他他")


class Terms(NamedTuple):
    """One value a term, or one weight."""

    bias: float
    gate: float
    character_gain: float = 0  # the model's gain, for a word of one character
    word_gain: float = 0  # and for a longer word


# Printed by `python -m recipes.gate.blend`.
WITHOUT_MODEL = Terms(bias=1.26, gate=0.67)
WITH_MODEL = Terms(bias=1.08, gate=0.45, character_gain=0.21, word_gain=0.16)


def applies_to(candidate: Candidate) -> bool:
    """The weights are fitted on characters that stand for characters."""
    return _replaces_characters(candidate.tricks)


@lru_cache(1024)
def _replaces_characters(tricks: tuple[str, ...]) -> bool:
    return set(tricks) - {"alias"} in ({"homophone"}, {"lookalike"}, {"homophone", "lookalike"})


def terms(scored: ScoredCandidate) -> Terms:
    gain = max(-LARGEST_GAIN, min(scored.model_gain or 0.0, LARGEST_GAIN))
    single = len(scored.candidate.word) == 1
    return Terms(1, scored.gate, gain * single, gain * (not single))


def _prior(scored: ScoredCandidate) -> float:
    candidate = scored.candidate
    if "alias" in candidate.tricks:
        return candidate.prior * ALIAS_SHARE if applies_to(candidate) else 0
    prior = NEUTRAL_PRIOR if candidate.category == NEUTRAL else 0
    if not applies_to(candidate):
        return prior
    if scored.surface.translate(PRONOUNS) == candidate.word.translate(PRONOUNS):
        prior += PRONOUN_PRIOR
    return prior + candidate.prior


def blend(scored: ScoredCandidate) -> float:
    values = terms(scored)
    if not applies_to(scored.candidate):
        return _prior(scored) + scored.gate + WITH_MODEL.word_gain * values.word_gain
    weights = WITHOUT_MODEL if scored.model_gain is None else WITH_MODEL
    return _prior(scored) + sum(map(mul, weights, values))
