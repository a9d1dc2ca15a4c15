"""The terms of Tad's objective (equation 5), and its two remedies for imbalance (§7.2)."""

import numpy as np
import torch
from torch import Tensor

NO_DOMAIN = -1
HARM_WEIGHT = 3.0  # few abusive rows do any one harm, and a missed harm costs more than a false one


def label_loss(labels: Tensor, shares: Tensor) -> Tensor:
    """L_y for each row. A vote that only says toxic is scored on the sum of offensive and hate."""
    return -(shares * torch.cat([labels, labels[:, 1:].logsumexp(1, keepdim=True)], 1)).sum(1)


def harm_loss(harms: Tensor, known: Tensor) -> Tensor:
    """For each row. `known` is NaN where a row is harmless, or was not judged for harms."""
    known = known[:, : harms.shape[1]]
    loss = torch.nn.functional.binary_cross_entropy_with_logits(
        harms, known.nan_to_num(), reduction="none", pos_weight=harms.new_tensor(HARM_WEIGHT)
    )
    return (loss * known.isfinite()).sum(1)


def knowledge_loss(attention: Tensor, in_lexicon: Tensor) -> Tensor:
    """L_k for each row: minus the attention that falls on the lexicon's tokens."""
    return -(attention * in_lexicon).sum(1)


def domain_loss(predicted: Tensor, domains: Tensor) -> Tensor:
    """Trains the predictor that weighs the ensemble, on the rows whose domain is known."""
    return torch.nn.functional.nll_loss(predicted, domains, ignore_index=NO_DOMAIN, reduction="none")


def _classes(shares: np.ndarray) -> np.ndarray:
    """Where some rows only say toxic, there are just two classes to balance."""
    classes = shares.argmax(1)
    return np.minimum(classes, 1) if shares[:, -1].any() else classes


def class_weights(shares: np.ndarray) -> np.ndarray:
    """Weighted loss: a weight for each row, such that every class counts alike."""
    _, classes, counts = np.unique(_classes(shares), return_inverse=True, return_counts=True)
    return (counts.mean() / counts)[classes]


def upsampled(shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Upsampling: row numbers, with the smaller classes repeated up to the size of the largest."""
    classes = _classes(shares)
    members = [rng.permutation(np.flatnonzero(classes == each)) for each in np.unique(classes)]
    return np.concatenate([np.resize(rows, max(map(len, members))) for rows in members])
