"""Embedding layers on a Hugging Face encoder, frozen or with its top layers trained."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.classifying.inputs import NetworkInput, stack
from pipeline.classifying.network import Embedding
from pipeline.classifying.options import EncoderChoice
from pipeline.classifying.passages import Passage
from pipeline.classifying.readers import PROBE, check_probe, encoder_row, probe_of
from pipeline.errors import DecloakError

if TYPE_CHECKING:
    from pipeline.runtime import Encoder


class FrozenEmbedding(Embedding):
    """The encoder loads when the first row needs it."""

    def __init__(self, choice: EncoderChoice, states: int, width: int, threads: int | None = None) -> None:
        super().__init__()
        self.choice = choice
        self.threads = threads
        self.projection = nn.Linear(states, width)
        self.probe = nn.Buffer(torch.zeros(states))  # what the encoder that we trained on makes of PROBE
        self.update: dict[str, np.ndarray] = {}  # low-rank, and added to the encoder's weights as it loads
        self.states_from: Callable[[Sequence[np.ndarray]], Tensor] | None = None  # training's own source

    def _load(self) -> "Encoder":
        from pipeline.runtime import load_encoder

        device = str(self.probe.device)
        return load_encoder(
            self.choice.name,
            layers=self.choice.layers,
            device=device,
            threads=self.threads,
            update=self.update,
        )

    @cached_property
    def reader(self) -> "Encoder":
        reader = self._load()
        if self.probe.any():
            check_probe(reader, self.probe.cpu().numpy())
        else:
            self.probe.copy_(torch.from_numpy(probe_of(reader)))
        return reader

    def reload(self) -> None:
        """After `update` has changed, the probe is taken anew."""
        self.probe.zero_()
        vars(self).pop("reader", None)
        self.row(Passage(PROBE))

    def row(self, passage: Passage) -> NetworkInput:
        return encoder_row(self.reader, self.choice, passage)

    def encode(self, rows: Sequence[np.ndarray]) -> tuple[Tensor, ...]:
        states = torch.as_tensor(self.reader.encode_whole(rows))
        return states.split([len(ids) for ids in rows])

    def _states(self, rows: Sequence[np.ndarray]) -> Tensor:
        return nn.utils.rnn.pad_sequence(list(self.encode(rows)), batch_first=True)

    def states_through(self, body: nn.Module, rows: Sequence[np.ndarray]) -> Tensor:
        """The padded states from a torch encoder, with their gradients."""
        windows = [window for ids in rows for window in self.reader.windows(ids)]
        real = stack([np.ones(len(window), bool) for window in windows], self.probe.device)
        hidden = body(input_ids=stack(windows, real.device), attention_mask=real).last_hidden_state
        return nn.utils.rnn.pad_sequence(hidden[real].split([len(ids) for ids in rows]), batch_first=True)

    def forward(self, rows: Sequence[NetworkInput]) -> Tensor:
        return self.projection((self.states_from or self._states)([row.ids for row in rows]))


class TunedEmbedding(FrozenEmbedding):
    """Runs the whole encoder at every step, in full precision, so it wants a GPU."""

    def __init__(self, choice: EncoderChoice, states: int, width: int, threads: int | None = None) -> None:
        from pipeline.runtime.torch_encoder import load_body

        super().__init__(choice, states, width, threads)
        self.encoder: Any = load_body(choice.name, choice.layers).requires_grad_(False)
        depth = self._depth
        stacks = [
            part for part in self.encoder.modules() if isinstance(part, nn.ModuleList) and len(part) == depth
        ]
        if not stacks or choice.trained_layers > depth:
            raise DecloakError(
                f"{choice.name} has no {choice.trained_layers} separate layers to train; ask for fewer."
            )
        for layer in list(stacks[0])[-choice.trained_layers :]:
            layer.requires_grad_(True)

    @property
    def _depth(self) -> int:
        return self.encoder.config.num_hidden_layers

    def _load(self) -> "Encoder":
        """The frozen part alone, which the probe checks: the rest is in the checkpoint."""
        from pipeline.runtime.torch_encoder import TorchEncoder, load_body

        frozen = load_body(self.choice.name, self._depth - self.choice.trained_layers)
        return TorchEncoder(self.choice.name, frozen, self.probe.device)

    def _states(self, rows: Sequence[np.ndarray]) -> Tensor:
        return self.states_through(self.encoder, rows)


def encoder_embedding(
    choice: EncoderChoice, width: int, states: int | None = None, threads: int | None = None
) -> FrozenEmbedding:
    """`states` is the encoder's width. A checkpoint knows it, which saves loading anything."""
    if states is None:
        from transformers import AutoConfig

        from pipeline.runtime.hub import load_pretrained

        config = load_pretrained(AutoConfig, choice.name)
        if (choice.layers or 0) > config.num_hidden_layers:
            raise DecloakError(f"{choice.name} has only {config.num_hidden_layers} layers; ask for fewer.")
        states = int(config.hidden_size)
    return (TunedEmbedding if choice.trained_layers else FrozenEmbedding)(choice, states, width, threads)
