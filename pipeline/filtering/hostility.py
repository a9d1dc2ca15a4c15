"""How hostile the text around a place sounds. People disguise words when they attack someone."""

from itertools import accumulate

import numpy as np

from pipeline.text.trigrams import code_points, hashed, ngrams

BUCKETS = 1 << 18
REACH = 30  # characters on each side


def buckets(text: str) -> np.ndarray:
    """The hashed unigram and bigram that end at each character, as two rows."""
    return hashed(np.array(ngrams(code_points(text + "\n"))[:2]))[:, :-1] % BUCKETS


class Hostility:
    """A linear model's running total over one comment."""

    def __init__(self, text: str, weights: np.ndarray) -> None:
        self._totals = [0.0, *accumulate(weights[buckets(text)].sum(0, float).tolist())]

    def around(self, start: int, end: int) -> float:
        """The score of the surroundings alone: the candidate's own characters prove nothing."""
        totals = self._totals
        first, last = max(0, start - REACH), min(end + REACH, len(totals) - 1)
        score = totals[last] - totals[min(end + 1, last)] + totals[start] - totals[first]
        return score / (last - first) ** 0.5
