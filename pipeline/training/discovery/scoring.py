"""From evidence to odds.

A surface is an ordinary word, a coinage that only its company gives away, slang of a familiar make,
or the disguise of one of its readings. Each of the last three weighs the evidence in its own way.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from pipeline.training.discovery.evidence import Features, PlainReading

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
UNREAD = ("coinage", "slang")
DISGUISE, READING, BIAS = "disguise", "reading", "bias"

Weights = Mapping[str, Mapping[str, float]]  # for each explanation, and for a reading's own features


@cache
def shipped_weights() -> Weights:
    return json.loads(WEIGHTS_FILE.read_bytes())["weights"]


def _total(features: Features, weights: Mapping[str, float]) -> float:
    return weights.get(BIAS, 0) + sum(weights[name] * value for name, value in features.items())


def log_odds(surface: Features, readings: Sequence[PlainReading], weights: Weights) -> list[float]:
    """Of each of `UNREAD` and then of each reading, against its being an ordinary word."""
    disguise = _total(surface, weights[DISGUISE])
    unread = [_total(surface, weights[kind]) for kind in UNREAD]
    return unread + [disguise + _total(each.features, weights[READING]) for each in readings]
