"""The whole batching policy: rows of like length, under a token budget that halves when memory runs out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
import torch

Result = TypeVar("Result")


@dataclass
class TokenBatcher:
    budget: int
    padding: float = 0.0  # how much shorter than its batch's longest a row may be

    @classmethod
    def on(cls, device: torch.device) -> "TokenBatcher":
        """A GPU wants few large batches. A CPU gains nothing from them, and pays for padding."""
        return cls(65_536, 0.1) if device.type == "cuda" else cls(1_024)

    def run(
        self, lengths: Sequence[int], forward: Callable[[list[int]], Result]
    ) -> list[tuple[list[int], Result]]:
        """Call `forward` with the row numbers of each batch, longest row first."""
        waiting = sorted(range(len(lengths)), key=lambda row: -lengths[row])
        done = []
        taken = 0
        while taken < len(waiting):
            longest = lengths[waiting[taken]]
            fitting = waiting[taken : taken + max(1, self.budget // longest)]
            batch = [row for row in fitting if lengths[row] >= longest * (1 - self.padding)]
            try:
                done.append((batch, forward(batch)))
                taken += len(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.budget = len(batch) // 2 * longest
        return done


def padded(rows: Sequence[Sequence[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids padded on the right, and the mask of the real ones."""
    lengths = np.fromiter(map(len, rows), np.int64)
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.fromiter(chain.from_iterable(rows), np.int64)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)
