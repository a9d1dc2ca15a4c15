"""The first pass: which surfaces recur, in fixed memory."""

from collections.abc import Sequence

import numpy as np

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

    def add(self, surfaces: Sequence[str]) -> None:
        counts = self._sketch.add(surfaces)
        for at in np.flatnonzero(counts >= self.floor).tolist():
            self.counts[surfaces[at]] = int(counts[at])
        while len(self.counts) > self._most_kept:
            self.floor += 1 + self.floor // 8
            self.counts = {surface: count for surface, count in self.counts.items() if count >= self.floor}
