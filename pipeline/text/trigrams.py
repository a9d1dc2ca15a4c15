"""A character trigram model in backoff form, scored for many short texts at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ORDER = 3
EDGE = "\n"  # stands before and after a text
STEP = 1 / 12  # nats a stored unit
UNSEEN = -16.0
CODE_POINTS = 0x110000


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)


def ngrams(codes: np.ndarray) -> list[np.ndarray]:
    """The unigram, bigram and trigram that end at each place, as integers of 21 bits a character."""
    bigrams = np.roll(codes, 1) << np.uint64(21) | codes
    return [codes, bigrams, np.roll(bigrams, 1) << np.uint64(21) | codes]


def hashed(grams: np.ndarray) -> np.ndarray:
    mixed = grams * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return (mixed >> np.uint64(32)).astype(np.uint32)


class Scores(NamedTuple):
    log_probs: np.ndarray
    orders: np.ndarray  # the longest known n-gram that ends at each character


class Trigrams:
    def __init__(self, tables: dict[str, np.ndarray]) -> None:
        self._keys = np.cumsum(tables["key_steps"], dtype=np.uint32)
        self._costs, self._backoffs = tables["costs"], tables["backoffs"]
        characters = tables["characters"]
        self.log_frequency = np.full(CODE_POINTS, UNSEEN, np.float32)
        self.log_frequency[characters] = tables["log_frequency"]
        self.name_share = np.zeros(CODE_POINTS, np.float32)  # how much of a character's use is in names
        self.name_share[characters] = tables["name_share"]

    def score(self, texts: Sequence[str]) -> Scores:
        """For each character of the joined texts. The first two of each text are only context."""
        codes = code_points("".join(texts))
        log_probs, orders = np.full(len(codes), UNSEEN), np.zeros(len(codes))
        backoff = np.zeros(len(codes))
        for order, grams in enumerate(ngrams(codes), 1):
            keys = hashed(grams)
            rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
            known = (self._keys[rows] == keys) & (orders == order - 1)
            log_probs = np.where(known, self._costs[rows] * -STEP, log_probs + backoff)
            orders += known
            backoff = np.roll(np.where(known, self._backoffs[rows] * -STEP, 0), 1)
        return Scores(log_probs, orders)
