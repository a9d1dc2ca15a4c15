"""A count-min sketch: counts of any number of strings in fixed memory, perhaps too high but never low."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from pipeline.text.trigrams import hashed

ROWS = 2
MOST = np.iinfo(np.uint16).max


class CountMinSketch:
    def __init__(self, bits: int) -> None:
        self._width = 1 << bits
        self._cells = np.zeros(ROWS * self._width, np.uint16)

    def add(self, keys: Sequence[str]) -> np.ndarray:
        """Count each key once more, and return the new counts."""
        places = self._places(keys)
        touched, times = np.unique(places, return_counts=True)
        self._cells[touched] = (self._cells[touched] + times).clip(max=MOST)
        return self._cells[places].min(0)

    def counts(self, keys: Sequence[str]) -> np.ndarray:
        return self._cells[self._places(keys)].min(0).astype(float)

    def _places(self, keys: Sequence[str]) -> np.ndarray:
        codes = np.fromiter(map(crc32, map(str.encode, keys)), np.uint64, len(keys))
        rows = np.arange(ROWS, dtype=np.uint64)[:, None]
        return hashed(codes | rows << np.uint64(32)) % self._width + rows.astype(np.int64) * self._width
