"""A passage as one network's input, and batches of such rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

BATCH_TOKENS = 4_096
MOST_PADDING = 256  # tokens, which cost about as much as starting another batch


class NetworkInput(NamedTuple):
    """Each array has one entry a token."""

    ids: np.ndarray
    marks: np.ndarray
    offsets: np.ndarray


def stack(arrays: Sequence[np.ndarray], device: torch.device) -> torch.Tensor:
    """Pad with zeros on the right."""
    stacked = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
    for place, array in zip(stacked, arrays, strict=True):
        place[: len(array)] = array
    return torch.from_numpy(stacked).to(device)


def like_lengths(rows: Sequence[NetworkInput]) -> Iterator[list[int]]:
    """Row numbers in batches that hold little padding."""
    batch: list[int] = []
    tokens = 0
    for number in sorted(range(len(rows)), key=lambda number: len(rows[number].ids)):
        length = len(rows[number].ids)
        if length * len(batch) > min(BATCH_TOKENS, tokens + MOST_PADDING):
            yield batch
            batch, tokens = [], 0
        batch.append(number)
        tokens += length
    if batch:
        yield batch
