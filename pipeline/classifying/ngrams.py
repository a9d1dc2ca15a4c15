"""A linear model over hashed n-grams. It errs differently from a network, so their blend beats either."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from pipeline.classifying.passages import KINDS, MAX_SEVERITY, Passage
from pipeline.classifying.tokens import Tokens, tokenise
from pipeline.records import LABELS
from pipeline.training.dataset import Dataset
from pipeline.training.losses import label_loss

BUCKETS = 2**18
RESERVED = len(KINDS) * (MAX_SEVERITY + 1)  # the first buckets hold the lexicon's marks, and the bias at 0
MARK_VALUE = 0.5
PENALTY = 0.06
ITERATIONS = 80

Features = tuple[np.ndarray, np.ndarray]  # buckets and their values


def _grams(keys: list[str], longest: int) -> list[np.ndarray]:
    grams = [np.array([zlib.crc32(key.encode()) for key in keys], np.uint64)]
    for length in range(1, longest):
        grams.append(grams[-1][:-1] * np.uint64(0x9E3779B97F4A7C15) + grams[0][length:])
    return grams


def features_of(passage: Passage, tokens: Tokens) -> Features:
    hashes = np.concatenate(_grams(tokens.forms, 3) + _grams(tokens.sounds, 2))
    grams = np.unique(hashes % np.uint64(BUCKETS - RESERVED)).astype(np.int32) + RESERVED
    # A mark is worth the same in a text of any length, so that padding does not dilute it.
    marks = sorted({0, *(mark.kind * (MAX_SEVERITY + 1) + mark.severity for mark in passage.marks)})
    values = np.full(len(marks) + len(grams), len(grams) ** -0.5, np.float32)
    values[: len(marks)] = MARK_VALUE
    return np.concatenate([np.array(marks, np.int32), grams]), values


class Ngrams(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Buffer(torch.zeros(BUCKETS, len(LABELS)))

    def predict(self, features: Sequence[Features]) -> np.ndarray:
        """The labels' log probabilities."""
        weights = self.weights.numpy()
        logits = np.array([values @ weights[buckets] for buckets, values in features]).reshape(
            -1, len(LABELS)
        )
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def fit(self, dataset: Dataset, penalty: float = PENALTY) -> None:
        """Penalised for moving from the present weights, so that the same call adapts a trained model."""
        from scipy.sparse import csr_array

        buckets, values = zip(
            *(features_of(each, tokenise(each.text)) for each in dataset.passages), strict=True
        )
        ends = np.cumsum([0, *map(len, buckets)])
        table = csr_array((np.concatenate(values), np.concatenate(buckets), ends), (len(dataset), BUCKETS))
        # Rare n-grams move more freely, as under TF-IDF.
        rarity = 1 + np.log((1 + len(dataset)) / (1 + np.bincount(table.indices, minlength=BUCKETS)))
        freedom = torch.tensor(rarity / rarity[table.indices].mean(), dtype=torch.float32)[:, None]
        shares, row_weights = torch.from_numpy(dataset.shares), torch.from_numpy(dataset.weights)
        change = torch.zeros_like(self.weights)
        optimiser = torch.optim.LBFGS(
            [change], max_iter=ITERATIONS, history_size=8, line_search_fn="strong_wolfe"
        )

        def loss() -> torch.Tensor:
            logits = torch.from_numpy(table @ (self.weights + change * freedom).numpy()).requires_grad_()
            misfit = label_loss(logits.log_softmax(1), shares) @ row_weights
            (slope,) = torch.autograd.grad(misfit, logits)
            change.grad = torch.from_numpy(table.T @ slope.numpy()) * freedom + 2 * penalty * change
            return misfit.detach() + penalty * change.square().sum()

        optimiser.step(loss)
        self.weights.add_(change * freedom)
