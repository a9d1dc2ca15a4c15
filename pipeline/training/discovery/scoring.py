"""From evidence to odds. A surface is an ordinary word, a coinage, or the disguise of one of its readings."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from pipeline.training.discovery.evidence import Features, PlainReading

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@cache
def shipped_weights() -> dict[str, float]:
    return json.loads(WEIGHTS_FILE.read_bytes())["weights"]


def explanations(surface: Features, readings: Sequence[PlainReading]) -> list[Features]:
    """The features of its being a coinage, and then those of each reading."""
    coinage = {"coinage": 1.0, "coinage_hostility": surface["hostility"]}
    return [surface | coinage, *(surface | {"disguise": 1.0} | each.features for each in readings)]


def log_odds(features: Features, weights: Mapping[str, float]) -> float:
    """Against its being an ordinary word."""
    return sum(weights[name] * value for name, value in features.items())
