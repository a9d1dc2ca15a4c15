"""An encoder as the stages see it: rows of token ids in, hidden states out."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from pipeline.runtime.batches import TokenBatcher, padded
from pipeline.runtime.devices import precision, precision_name
from pipeline.runtime.hub import load_pretrained, model_version
from pipeline.runtime.updates import Update, apply_update, updated_version

Rows = Sequence[Sequence[int]]


def load_body(name: str, layers: int | None, update: Update | None = None) -> torch.nn.Module:
    depth = {} if layers is None else {"num_hidden_layers": layers}
    body = load_pretrained(AutoModel, name, dtype=torch.float32, **depth).eval()
    apply_update(body, update or {})
    return body


class Encoder(ABC):
    def __init__(
        self, name: str, device: torch.device, update: Update | None = None, on_cpu: str = "fp32"
    ) -> None:
        config = load_pretrained(AutoConfig, name)
        self.name = name
        self.device = device
        self.tokenizer = load_pretrained(AutoTokenizer, name)
        self.version = updated_version(model_version(name, precision_name(device, on_cpu)), update)
        self.width: int = config.hidden_size
        self.max_tokens: int = min(config.max_position_embeddings, self.tokenizer.model_max_length)
        self.tokens_read = 0
        self.batcher = TokenBatcher.on(device)

    @abstractmethod
    def _forward(self, rows: Rows) -> torch.Tensor:
        """Hidden states of one batch, as (rows, longest, width)."""

    @torch.no_grad()
    def encode(self, rows: Rows, positions: Rows | None = None) -> torch.Tensor:
        """Hidden states of each row's `positions` (all, if not given), joined as (tokens, width)."""
        wanted = positions or [range(len(row)) for row in rows]
        starts = np.cumsum([0, *map(len, wanted)])
        states = torch.empty(starts[-1], self.width, device=self.device)

        def forward(batch: list[int]) -> None:
            hidden = self._forward([rows[row] for row in batch])
            within = np.repeat(np.arange(len(batch)), [len(wanted[row]) for row in batch])
            columns = np.concatenate([wanted[row] for row in batch])
            places = np.concatenate([np.arange(starts[row], starts[row + 1]) for row in batch])
            states[places] = hidden[within, columns].float()

        self.batcher.run([len(row) for row in rows], forward)
        self.tokens_read += sum(map(len, rows))
        return states


class TorchEncoder(Encoder):
    def __init__(
        self, name: str, model: torch.nn.Module, device: torch.device, update: Update | None = None
    ) -> None:
        super().__init__(name, device, update)
        self._model = model.to(device, precision(device))

    def _forward(self, rows: Rows) -> torch.Tensor:
        ids, mask = padded(rows, self.device)
        # With no mask, attention takes the fused kernel.
        ragged = len(rows[0]) != len(rows[-1])
        return self._model(input_ids=ids, attention_mask=mask if ragged else None).last_hidden_state
