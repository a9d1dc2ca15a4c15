"""Blending the members' answers into calibrated ones."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from pipeline.classifying.options import Strict
from pipeline.classifying.questions import HATE, TOXIC


class Blend(Strict):
    """For each question, a weight on every member's log odds, and then a bias. Harms take the mean."""

    toxic: tuple[float, ...]
    hate: tuple[float, ...]

    @classmethod
    def even(cls, members: int) -> "Blend":
        weights = (*[1 / members] * members, 0.0)
        return cls(toxic=weights, hate=weights)

    def answers(self, members: Sequence[np.ndarray]) -> np.ndarray:
        weights = _table(self.toxic, self.hate, members[0].shape[1])
        blended = members[0] * weights[0] + weights[-1]
        for member, weight in zip(members[1:], weights[1:-1], strict=True):
            blended += member * weight
        return blended


@lru_cache(16)
def _table(toxic: tuple[float, ...], hate: tuple[float, ...], questions: int) -> np.ndarray:
    """A row for each member, and one of biases."""
    weights = np.zeros((len(toxic), questions))
    weights[:-1] = 1 / (len(toxic) - 1)
    weights[:, TOXIC], weights[:, HATE] = toxic, hate
    return weights
