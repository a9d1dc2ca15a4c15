"""A linear model over hashed n-grams. It errs differently from a network, so their blend beats either."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.classifying.passages import KINDS, MAX_SEVERITY, Mark, Passage
from pipeline.classifying.questions import TOXIC, Heads
from pipeline.classifying.tokens import TokenBatch, Tokens
from pipeline.text.memo import Memo

BUCKETS = 2**18
RESERVED = len(KINDS) * (MAX_SEVERITY + 1)  # the first buckets hold the lexicon's marks, and the bias at 0
MARK_VALUE = 0.5
FEWEST_TOKENS = 4  # a shorter part is rated as if this long, or one odd pair of tokens would stand out

Features = tuple[np.ndarray, np.ndarray]  # buckets and their values

_HASHES: Memo[str, int] = Memo(lambda key: zlib.crc32(key.encode()))
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_TOKENS_BEFORE = np.array([0, 0, 1, 1, 2])[:, None]  # that each kind of n-gram needs


def _grams(forms: list[str], sounds: list[str], places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The buckets of the n-grams that end at each token, and which of them lie within its passage.

    The rows are one form, one sound, two forms, two sounds and three forms.
    """
    hashes = np.zeros((5, len(forms)), np.uint64)
    hashes[:2] = np.fromiter(map(_HASHES.__getitem__, forms + sounds), np.uint64).reshape(2, -1)
    hashes[2:4, 1:] = hashes[:2, :-1] * _MIXER + hashes[:2, 1:]
    hashes[4, 1:] = hashes[2, :-1] * _MIXER + hashes[0, 1:]
    return (hashes % np.uint64(BUCKETS - RESERVED)).view(np.int64) + RESERVED, places >= _TOKENS_BEFORE


def _bucket(mark: Mark) -> int:
    return mark.kind * (MAX_SEVERITY + 1) + mark.severity


def features_of(passage: Passage, tokens: Tokens) -> Features:
    buckets, whole = _grams(tokens.forms, tokens.sounds, np.arange(len(tokens.forms)))
    grams = np.unique(buckets[whole]).astype(np.int32)
    # A mark is worth the same in a text of any length, so that padding does not dilute it.
    marks = sorted({0, *map(_bucket, passage.marks)})
    values = np.full(len(marks) + len(grams), len(grams) ** -0.5, np.float32)
    values[: len(marks)] = MARK_VALUE
    return np.concatenate([np.array(marks, np.int32), grams]), values


class GramBatch(TokenBatch):
    """Tokenised passages with their n-grams, which the wholes and their parts are both rated from."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        super().__init__(passages)
        self.buckets, self.whole = _grams(self.forms, self.sounds, self.places)


class NgramTable:
    heads: Heads
    weights: Any  # (buckets, outputs), as anything that NumPy can view

    def _answers(self, outputs: np.ndarray) -> np.ndarray:
        if not self.heads.softmax:
            return outputs
        normal, offensive, hate = outputs[:, :3].T
        return np.column_stack([np.logaddexp(offensive, hate) - normal, hate - offensive, outputs[:, 3:]])

    def predict(self, features: Sequence[Features]) -> np.ndarray:
        """The answers to the questions."""
        weights = np.asarray(self.weights)
        outputs = np.array([values @ weights[buckets] for buckets, values in features], np.float64)
        return self._answers(outputs.reshape(-1, weights.shape[1]))

    def predict_batch(self, batch: GramBatch) -> np.ndarray:
        """The same as `predict` on each passage's `features_of`, in a few array operations."""
        weights = np.asarray(self.weights)
        keys = (batch.buckets + batch.rows * BUCKETS)[batch.whole]
        keys.sort()
        distinct = np.ones(len(keys), bool)
        distinct[1:] = keys[1:] != keys[:-1]
        keys = keys[distinct]
        edges = keys.searchsorted(np.arange(len(batch.passages) + 1) * BUCKETS)
        outputs = np.add.reduceat(weights.take(keys & (BUCKETS - 1), 0), edges[:-1], dtype=np.float64)
        outputs /= np.sqrt(edges[1:] - edges[:-1])[:, None]
        outputs += weights[0] * MARK_VALUE
        for row, passage in enumerate(batch.passages):
            if passage.marks:
                for bucket in sorted(set(map(_bucket, passage.marks)) - {0}):
                    outputs[row] += weights[bucket] * MARK_VALUE
        return self._answers(outputs)

    def toxicity_of_parts(self, batch: GramBatch, firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """About the log odds that each run of the batch's tokens would get alone, from running sums."""
        weights = np.asarray(self.weights)
        columns = self.heads.label_outputs if self.heads.softmax else TOXIC + 1
        by_gram, by_mark = np.zeros((2, len(batch.forms) + 1, columns))
        terms = weights.take(batch.buckets, 0)[..., :columns] * batch.whole[..., None]
        terms.sum(0, np.float64).cumsum(0, out=by_gram[1:])  # each counts at its last token
        for row, passage in enumerate(batch.passages):
            for mark in passage.marks:
                if (after := batch.token_at(row, mark.end)) > batch.bounds[row]:
                    by_mark[after] += weights[_bucket(mark), :columns]
        by_mark = by_mark.cumsum(0)
        sizes = len(batch.buckets) * np.maximum(stops - firsts, FEWEST_TOKENS)[:, None]
        outputs = (by_gram.take(stops, 0) - by_gram.take(firsts, 0)) / np.sqrt(sizes)
        outputs += (weights[0, :columns] + by_mark.take(stops, 0) - by_mark.take(firsts, 0)) * MARK_VALUE
        return self._answers(outputs)[:, TOXIC]


class StoredNgrams(NgramTable):
    def __init__(self, heads: Heads, weights: np.ndarray) -> None:
        self.heads = heads
        self.weights = weights.astype(np.float32)
