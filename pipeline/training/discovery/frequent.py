"""The first pass: which surfaces recur, in fixed memory."""

import math
from collections.abc import Sequence

import numpy as np

from pipeline.text.trigrams import CODE_POINTS, code_points
from pipeline.training.discovery.sketch import CountMinSketch

FEWEST_COMMENTS = 3
MOST_KEPT = 150_000
SKETCH_BITS = 23


class FrequentSurfaces:
    """When too many recur, the count that a surface needs goes up."""

    def __init__(self, most_kept: int = MOST_KEPT) -> None:
        self.floor = FEWEST_COMMENTS
        self.counts: dict[str, int] = {}
        self._most_kept = most_kept
        self._sketch = CountMinSketch(SKETCH_BITS)
        self._characters = np.zeros(CODE_POINTS, np.int64)

    def add(self, surfaces: Sequence[str]) -> None:
        counts = self._sketch.add(surfaces)
        for at in np.flatnonzero(counts >= self.floor).tolist():
            self.counts[surfaces[at]] = int(counts[at])
        while len(self.counts) > self._most_kept:
            self.floor += 1 + self.floor // 8
            self.counts = {surface: count for surface, count in self.counts.items() if count >= self.floor}

    def add_characters(self, text: str) -> None:
        characters, times = np.unique(code_points(text), return_counts=True)
        self._characters[characters] += times

    def binding(self, surface: str, count: int) -> float:
        """Cut where it is weakest, the log of the share of its rarer half's uses that it accounts for.

        Near 0 for a word, and far below for a phrase of two free words, however new that phrase is.
        """

        def uses(part: str) -> int:
            return int(self._characters[ord(part)]) if len(part) == 1 else self.counts.get(part, 0)

        rarer = (min(uses(surface[:at]), uses(surface[at:])) for at in range(1, len(surface)))
        return math.log(count / max(count, *rarer))
