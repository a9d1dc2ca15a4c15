"""Blending the members' answers into calibrated ones."""

from collections.abc import Sequence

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
        stacked = np.stack(members, -1)
        blended = stacked.mean(-1)
        for question, (*weights, bias) in (TOXIC, self.toxic), (HATE, self.hate):
            blended[:, question] = (stacked[:, question] * weights).sum(-1) + bias
        return blended
