"""A passage as one network's input, and batches of such rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import torch


class NetworkInput(NamedTuple):
    """Each array has one entry a token."""

    ids: np.ndarray
    marks: np.ndarray
    offsets: np.ndarray


def stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Pad with zeros on the right."""
    if len(arrays) == 1:
        return arrays[0][None].copy()
    batch = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in enumerate(arrays):
        batch[row, : len(array)] = array
    return batch


def stack(arrays: Sequence[np.ndarray], device: "torch.device") -> "torch.Tensor":
    import torch

    return torch.from_numpy(stacked(arrays)).to(device)
