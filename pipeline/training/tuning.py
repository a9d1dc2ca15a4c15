"""Training a low-rank update to an encoder (LoRA, Hu et al. 2021), which is small enough to ship."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.classifying.encoded import FrozenEmbedding
from pipeline.runtime.encoder import load_body

SCALE = 2.0  # the paper's α / r


class LowRankLinear(nn.Module):
    """Starts with no change to the frozen layer."""

    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Tensor) -> Tensor:
        return self.frozen(states) + self.up(SCALE * self.down(states))


def _has_bfloat16(device: torch.device) -> bool:
    """Where the hardware has it, tuning is several times faster in it."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


@contextmanager
def tuning(embedding: FrozenEmbedding, rank: int) -> Iterator[None]:
    """Within this, the update is among the embedding's parameters. Afterwards its encoder carries it."""
    body = load_body(embedding.choice.name, embedding.choice.layers).requires_grad_(False)
    device = embedding.probe.device
    halved = _has_bfloat16(device)
    layers = {}
    for name, module in list(body.named_modules()):
        if isinstance(module, nn.Linear) and "pooler" not in name:
            layers[name] = LowRankLinear(module.bfloat16() if halved else module, rank)
            body.set_submodule(name, layers[name])
        elif isinstance(module, nn.Dropout):
            module.p = 0  # slow on a CPU, and so brief a pass does not overfit

    def states(rows: Sequence[np.ndarray]) -> Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            return embedding.states_through(body, rows).float()

    embedding.low_rank = body.to(device)
    embedding.states_from = states
    try:
        yield
    finally:
        del embedding.low_rank
        embedding.states_from = None
    embedding.update = {
        f"{name}.{side}": weight.detach().to("cpu", torch.float16)
        for name, layer in layers.items()
        for side, weight in (("down", SCALE * layer.down.weight), ("up", layer.up.weight))
    }
    embedding.reload()
