"""The whole batching policy: rows of like length, under a token budget that halves when memory runs out."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")

SHORTEST_SHAPE = 16


def _is_out_of_memory(error: Exception) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(error, torch.OutOfMemoryError)


@dataclass(frozen=True)
class TokenBatcher:
    budget: int  # tokens a call, with padding
    padding: int = 0  # tokens of it that cost as much as one more call
    few_shapes: bool = False

    @classmethod
    def for_gpu(cls) -> "TokenBatcher":
        """By estimate, starting a call takes 5 ms, in which a large card reads 10,000 to 30,000 tokens."""
        return cls(65_536, 16_384, few_shapes=True)

    def width(self, longest: int) -> int:
        """What a batch is padded to."""
        return max(SHORTEST_SHAPE, 1 << (longest - 1).bit_length()) if self.few_shapes else longest

    def _fitting(self, lengths: Sequence[int], first: int, budget: int) -> int:
        """How many of the falling `lengths` go into one call."""
        width, wasted = self.width(lengths[first]), 0
        most = min(len(lengths) - first, max(1, budget // width))
        for taken in range(1, most):
            wasted += width - self.width(lengths[first + taken])
            if wasted > self.padding:
                return taken
        return most

    def run(
        self, lengths: Sequence[int], forward: Callable[[list[int]], Result]
    ) -> list[tuple[list[int], Result]]:
        """Call `forward` with the row numbers of each batch, longest row first.

        Each run starts with the whole budget, since memory may have run out only for a while.
        """
        waiting = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
        falling = [lengths[row] for row in waiting]
        done = []
        taken, budget = 0, self.budget
        while taken < len(waiting):
            batch = waiting[taken : taken + self._fitting(falling, taken, budget)]
            try:
                done.append((batch, forward(batch)))
                taken += len(batch)
            except RuntimeError as error:
                if len(batch) == 1 or not _is_out_of_memory(error):
                    raise
                budget = len(batch) // 2 * self.width(falling[taken])
        return done


def padded(rows: Sequence[Sequence[int]], width: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Token ids padded on the right to at least `width`, and the mask of the real ones."""
    lengths = np.fromiter(map(len, rows), np.int64)
    mask = np.arange(max(width, lengths.max())) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(rows), np.int64)
    return ids, mask
