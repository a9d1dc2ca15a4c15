"""Fitting the blends, on rows that no member has learned from."""

from collections.abc import Sequence

import numpy as np
import torch

from pipeline.classifying.blend import Blend
from pipeline.classifying.model import Model
from pipeline.classifying.questions import FIRST_HARM, log_probs_of
from pipeline.training.dataset import Dataset
from pipeline.training.losses import label_loss

INERTIA = 3.0  # keeps a handful of held-out rows from moving a blend far


def refitted(blend: Blend, members: Sequence[np.ndarray], shares: np.ndarray, weights: np.ndarray) -> Blend:
    answers = torch.from_numpy(np.stack([*members, np.ones_like(members[0])], -1)[:, :FIRST_HARM])
    start = torch.tensor([blend.toxic, blend.hate], dtype=torch.float64)
    fitted = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([fitted], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        misfit = label_loss(log_probs_of((answers * fitted).sum(-1)), torch.from_numpy(shares))
        total = (misfit * torch.from_numpy(weights)).sum() + INERTIA * (fitted - start).square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    toxic, hate = fitted.detach().round(decimals=4).tolist()
    return Blend(toxic=toxic, hate=hate)


def calibrate(model: Model, dataset: Dataset) -> None:
    if not len(dataset):
        return
    opinions = model.compact_opinions(dataset.passages)
    shares, weights = dataset.shares, dataset.mean_weights
    model.compact_blend = refitted(model.compact_blend, opinions.members, shares, weights)
    if len(unsure := model.unsure(opinions)):
        members = model.all_opinions(dataset.passages, opinions, unsure).members
        model.encoded_blend = refitted(model.encoded_blend, members, shares[unsure], weights[unsure])
