"""A character trigram model in backoff form, scored for many short texts at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

ORDER = 3
EDGE = "\n"  # stands before and after a text
STEP = 1 / 12  # nats a stored unit
UNSEEN = -16.0
CODE_POINTS = 0x110000
LOW_BITS = 12  # of a hash; about two keys share the rest

_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)


def _previous(values: np.ndarray) -> np.ndarray:
    """`np.roll` by one, in a tenth of its time."""
    return np.concatenate((values[-1:], values[:-1]))


def ngrams(codes: np.ndarray, order: int = ORDER) -> list[np.ndarray]:
    """The unigram, bigram and trigram that end at each place, as integers of 21 bits a character."""
    grams = [codes]
    while len(grams) < order:
        grams.append(_previous(grams[-1]) << 21 | codes)
    return grams


def hashed(grams: np.ndarray) -> np.ndarray:
    mixed = grams * _MIXERS[0]
    mixed ^= mixed >> 29
    mixed *= _MIXERS[1]
    return (mixed >> 32).astype(np.uint32)


class Scores(NamedTuple):
    log_probs: np.ndarray
    orders: np.ndarray  # the longest known n-gram that ends at each character


class _SortedKeys:
    """Hashes lie evenly, so their top bits say where to look. A binary search misses the cache."""

    def __init__(self, keys: np.ndarray) -> None:
        sizes = np.bincount(keys >> LOW_BITS, minlength=2 ** (32 - LOW_BITS)).astype(np.int32)
        firsts, longest = sizes.cumsum(dtype=np.int32) - sizes, sizes.max()
        self._firsts = np.minimum(firsts, len(keys) - 1)
        self._keys = np.pad(keys, (0, longest), "edge")
        self._runs = sliding_window_view(self._keys, longest)

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A row for each key, and whether it holds that key."""
        firsts = self._firsts.take(keys >> LOW_BITS)
        rows = firsts + (self._runs[firsts] == keys[..., None]).argmax(-1)
        return rows, self._keys.take(rows) == keys


class Trigrams:
    def __init__(self, tables: dict[str, np.ndarray]) -> None:
        self._keys = _SortedKeys(np.cumsum(tables["key_steps"], dtype=np.uint32))
        self._costs, self._backoffs = tables["costs"], tables["backoffs"]
        characters = tables["characters"]
        self.log_frequency = np.full(CODE_POINTS, UNSEEN, np.float32)
        self.log_frequency[characters] = tables["log_frequency"]
        self.name_share = np.zeros(CODE_POINTS, np.float32)  # how much of a character's use is in names
        self.name_share[characters] = tables["name_share"]

    def score(self, texts: Sequence[str]) -> Scores:
        """For each character of the joined texts. The first two of each text are only context."""
        rows, present = self._keys.find(hashed(np.array(ngrams(code_points("".join(texts))))))
        known = np.logical_and.accumulate(present)
        found = self._costs.take(rows) * -STEP
        backoffs = self._backoffs.take(rows[:-1]) * known[:-1] * -STEP
        log_probs = np.where(known[0], found[0], UNSEEN)
        for order in range(1, ORDER):
            log_probs = np.where(known[order], found[order], log_probs + _previous(backoffs[order - 1]))
        return Scores(log_probs, known.sum(0, float))
