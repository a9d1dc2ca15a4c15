"""An encoder as the stages see it: rows of token ids in, hidden states out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.runtime.batches import TokenBatcher
from pipeline.runtime.devices import precision_name
from pipeline.runtime.hub import model_version
from pipeline.runtime.traits import traits_of
from pipeline.runtime.updates import Update, updated_version

Rows = Sequence[Sequence[int]]
States = Any  # a NumPy array from ONNX Runtime, and a tensor on its device from torch


class Encoder(ABC):
    batcher: TokenBatcher

    def __init__(self, name: str, device: str, update: Update | None = None, on_cpu: str = "fp32") -> None:
        traits = traits_of(name)
        self.name = name
        self.device = device
        self.tokenizer, self.special_ids = traits.tokenizer, traits.special_ids
        self.version = updated_version(model_version(name, precision_name(device, on_cpu)), update)
        self.width, self.max_tokens = traits.width, traits.max_tokens
        self.tokens_read = self.tokens_padded = self.calls = 0

    @abstractmethod
    def _forward(self, rows: Rows) -> States:
        """Hidden states of one batch, as (rows, longest or more, width)."""

    @abstractmethod
    def _empty(self, tokens: int) -> States: ...

    @abstractmethod
    def load_head(self) -> None:
        """Load a masked model's vocabulary head, which `log_probs` needs."""

    @abstractmethod
    def log_probs(self, states: States, lines: list[int], tokens: list[int]) -> list[float]:
        """The log probability of each token at its line of `states`."""

    def encode(self, rows: Rows, positions: Rows | None = None) -> States:
        """Hidden states of each row's `positions` (all, if not given), joined as (tokens, width)."""
        wanted = (
            [np.array(each) for each in positions] if positions else [np.arange(len(row)) for row in rows]
        )
        starts = np.cumsum([0, *map(len, wanted)])
        states = self._empty(starts[-1])

        def forward(batch: list[int]) -> None:
            hidden = self._forward([rows[row] for row in batch])
            self.tokens_padded += hidden.shape[0] * hidden.shape[1]
            within = np.repeat(np.arange(len(batch)), [len(wanted[row]) for row in batch])
            columns = np.concatenate([wanted[row] for row in batch])
            places = np.concatenate([np.arange(starts[row], starts[row + 1]) for row in batch])
            states[places] = hidden[within, columns]

        self.calls += len(self.batcher.run([len(row) for row in rows], forward))
        self.tokens_read += sum(map(len, rows))
        return states

    def windows(self, ids: np.ndarray) -> list[np.ndarray]:
        """A row past the encoder's window is read in several."""
        return [ids] if len(ids) <= self.max_tokens else np.array_split(ids, -(-len(ids) // self.max_tokens))

    def encode_whole(self, rows: Sequence[np.ndarray]) -> States:
        """As `encode`, for rows of any length."""
        return self.encode([window.tolist() for ids in rows for window in self.windows(ids)])
