"""A passage as one network's input, and batches of such rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

BATCH_TOKENS = 4_096


class Row(NamedTuple):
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


def like_lengths(rows: Sequence[Row]) -> Iterator[list[int]]:
    """Row numbers in batches that hold little padding."""
    batch: list[int] = []
    for number in sorted(range(len(rows)), key=lambda number: len(rows[number].ids)):
        length = len(rows[number].ids)
        if batch and (length * len(batch) > BATCH_TOKENS or length > 1.5 * len(rows[batch[0]].ids) + 8):
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
