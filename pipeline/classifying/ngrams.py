"""A linear model over hashed n-grams. It errs differently from a network, so their blend beats either."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.classifying.passages import KINDS, MAX_SEVERITY, Passage
from pipeline.classifying.questions import TOXIC, Heads, answers_of
from pipeline.classifying.tokens import Tokens

BUCKETS = 2**18
RESERVED = len(KINDS) * (MAX_SEVERITY + 1)  # the first buckets hold the lexicon's marks, and the bias at 0
MARK_VALUE = 0.5
FEWEST_TOKENS = 4  # a shorter part is rated as if this long, or one odd pair of tokens would stand out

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
    def __init__(self, heads: Heads) -> None:
        super().__init__()
        self.heads = heads
        self.weights = nn.Buffer(torch.zeros(BUCKETS, heads.label_outputs + heads.harm_outputs))

    def split(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """The labels' log probabilities and the harms' log odds."""
        labels, harms = outputs.split([self.heads.label_outputs, self.heads.harm_outputs], 1)
        return self.heads.label_log_probs(labels), harms

    def predict(self, features: Sequence[Features]) -> np.ndarray:
        """The answers to the questions."""
        weights = self.weights.numpy()
        outputs = np.array([values @ weights[buckets] for buckets, values in features], np.float64)
        return answers_of(*self.split(torch.from_numpy(outputs).reshape(-1, weights.shape[1]))).numpy()

    def toxicity_of_parts(
        self, passage: Passage, tokens: Tokens, firsts: np.ndarray, stops: np.ndarray
    ) -> np.ndarray:
        """About the log odds that each run of tokens would get alone, from running sums."""
        weights = self.weights.numpy()[:, : self.heads.label_outputs]
        grams = _grams(tokens.forms, 3) + _grams(tokens.sounds, 2)
        by_gram, by_mark = np.zeros((2, len(tokens.forms) + 1, weights.shape[1]))
        for hashes in grams:  # each counts at its last token
            by_gram[len(by_gram) - len(hashes) :] += weights[
                hashes % np.uint64(BUCKETS - RESERVED) + RESERVED
            ]
        for mark in passage.marks:
            last = tokens.offsets[:, 0].searchsorted(mark.end)
            by_mark[last] += weights[mark.kind * (MAX_SEVERITY + 1) + mark.severity]
        by_gram, by_mark = by_gram.cumsum(0), by_mark.cumsum(0)
        sizes = len(grams) * np.maximum(stops - firsts, FEWEST_TOKENS)[:, None]
        outputs = (by_gram[stops] - by_gram[firsts]) / np.sqrt(sizes)
        outputs += (weights[0] + by_mark[stops] - by_mark[firsts]) * MARK_VALUE
        if self.heads.softmax:
            return np.logaddexp(outputs[:, 1], outputs[:, 2]) - outputs[:, 0]
        return outputs[:, TOXIC]
