"""Fitting the linear model over n-grams."""

import numpy as np
import torch
from scipy.sparse import csr_array

from pipeline.classifying.ngrams import BUCKETS, features_of
from pipeline.classifying.passages import Passage
from pipeline.classifying.tokens import tokenise
from pipeline.classifying.trainable_ngrams import Ngrams
from pipeline.training.dataset import Dataset
from pipeline.training.losses import harm_loss, label_loss

PENALTY = 0.12
ITERATIONS = 80


def table_of(passages: list[Passage]) -> csr_array:
    """Each passage's n-gram features, as a row."""
    if not passages:
        return csr_array((0, BUCKETS), dtype=np.float32)
    buckets, values = zip(*(features_of(each, tokenise(each.text)) for each in passages), strict=True)
    ends = np.cumsum([0, *map(len, buckets)])
    return csr_array((np.concatenate(values), np.concatenate(buckets), ends), (len(passages), BUCKETS))


def fit_ngrams(ngrams: Ngrams, dataset: Dataset, penalty: float = PENALTY) -> None:
    """Penalised for moving from the present weights, so that the same call adapts a trained model."""
    table = table_of(dataset.passages)
    # Rare n-grams move more freely, as under TF-IDF.
    rarity = 1 + np.log((1 + len(dataset)) / (1 + np.bincount(table.indices, minlength=BUCKETS)))
    freedom = torch.tensor(rarity / rarity[table.indices].mean(), dtype=torch.float32)[:, None]
    shares, known_harms = torch.from_numpy(dataset.shares), torch.from_numpy(dataset.harms)
    row_weights = torch.from_numpy(dataset.mean_weights)
    change = torch.zeros_like(ngrams.weights)
    optimiser = torch.optim.LBFGS(
        [change], max_iter=ITERATIONS, history_size=8, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        outputs = torch.from_numpy(table @ (ngrams.weights + change * freedom).numpy()).requires_grad_()
        labels, harms = ngrams.split(outputs)
        misfit = (label_loss(labels, shares) + harm_loss(harms, known_harms)) @ row_weights
        (slope,) = torch.autograd.grad(misfit, outputs)
        change.grad = torch.from_numpy(table.T @ slope.numpy()) * freedom + 2 * penalty * change
        return misfit.detach() + penalty * change.square().sum()

    optimiser.step(loss)
    ngrams.weights.add_(change * freedom)
