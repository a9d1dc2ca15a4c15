"""How hostile the text around a place sounds. People disguise words when they attack someone."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from pipeline.text.trigrams import code_points, hashed, ngrams

BUCKETS = 1 << 18
REACH = 30  # characters on each side


def buckets(text: str) -> np.ndarray:
    """The hashed unigram and bigram that end at each character, as two rows."""
    return hashed(np.array(ngrams(code_points(text + "\n"), 2)))[:, :-1] % BUCKETS


class Hostility:
    """A linear model's running total over one comment."""

    def __init__(self, scores: list[float]) -> None:
        self._totals = [0.0, *accumulate(scores)]

    def around(self, start: int, end: int) -> float:
        """The score of the surroundings alone: the candidate's own characters prove nothing."""
        totals = self._totals
        first, last = max(0, start - REACH), min(end + REACH, len(totals) - 1)
        score = totals[last] - totals[min(end + 1, last)] + totals[start] - totals[first]
        return score / (last - first) ** 0.5


def hostilities(texts: Sequence[str], weights: np.ndarray) -> Iterator[Hostility]:
    """Of each folded text. All are hashed at once, which costs little more than one."""
    scores = weights.take(buckets("\n".join(texts))).sum(0, float).tolist() if texts else []
    start = 0
    for text in texts:
        yield Hostility(scores[start : start + len(text)])
        start += len(text) + 1
