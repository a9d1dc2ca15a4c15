"""Blending the members' scores into calibrated ones.

Two questions are blended apart: is it toxic, and if so, is it hate? Data that only answers the first
then leaves the second alone.
"""

from collections.abc import Sequence

import numpy as np
import torch

from pipeline.classifying.options import Strict
from pipeline.training.losses import label_loss

INERTIA = 3.0  # keeps a handful of held-out rows from moving a blend far


def _log_odds(members: Sequence[np.ndarray]) -> torch.Tensor:
    """(questions, rows, members and a constant)."""
    normal, offensive, hate = np.stack(members, -1).transpose(1, 0, 2)
    odds = np.stack([np.logaddexp(offensive, hate) - normal, hate - offensive])
    return torch.nn.functional.pad(torch.from_numpy(odds).double(), (0, 1), value=1.0)


def _blended(odds: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    toxic, hate = (odds * weights[:, None]).sum(-1)
    log = torch.nn.functional.logsigmoid
    return torch.stack([log(-toxic), log(toxic) + log(-hate), log(toxic) + log(hate)], 1)


class Blend(Strict):
    """For each question, a weight on every member's log odds, and then a bias."""

    toxic: tuple[float, ...]
    hate: tuple[float, ...]

    @classmethod
    def even(cls, members: int) -> "Blend":
        weights = (*[1 / members] * members, 0.0)
        return cls(toxic=weights, hate=weights)

    def _weights(self) -> torch.Tensor:
        return torch.tensor([self.toxic, self.hate], dtype=torch.float64)

    def scores(self, members: Sequence[np.ndarray]) -> np.ndarray:
        """The labels' probabilities, from each member's log probabilities."""
        return _blended(_log_odds(members), self._weights()).exp().numpy()

    def refitted(self, members: Sequence[np.ndarray], shares: np.ndarray, row_weights: np.ndarray) -> "Blend":
        odds, start = _log_odds(members), self._weights()
        weights = start.clone().requires_grad_()
        optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

        def loss() -> torch.Tensor:
            optimiser.zero_grad()
            misfit = label_loss(_blended(odds, weights), torch.from_numpy(shares)) * torch.from_numpy(
                row_weights
            )
            total = misfit.sum() + INERTIA * (weights - start).square().sum()
            total.backward()
            return total

        optimiser.step(loss)
        toxic, hate = weights.detach().round(decimals=4).tolist()
        return Blend(toxic=toxic, hate=hate)
