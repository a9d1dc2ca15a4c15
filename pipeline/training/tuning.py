"""Training a low-rank update to an encoder (LoRA, Hu et al. 2021), which is small enough to ship."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.classifying.encoded import FrozenEmbedding
from pipeline.classifying.options import Tuning
from pipeline.runtime.torch_encoder import load_body
from pipeline.text.sounds import readings
from pipeline.text.tables import shipped_tables
from pipeline.training.quantised import QuantisedLinear

SCALE = 2.0  # the paper's α / r
SOUND_SHARE = 0.5  # of its homophones' mean vector, which a character gains at the start
SILENT = 0


class LowRankLinear(nn.Module):
    """Starts with no change to the frozen layer."""

    def __init__(self, frozen: nn.Linear | QuantisedLinear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: Tensor) -> Tensor:
        return self.frozen(states) + self.up(SCALE * self.down(states))

    def update(self) -> dict[str, Tensor]:
        return {"down": (SCALE * self.down.weight).half(), "up": self.up.weight.half()}


class SoundedEmbedding(nn.Module):
    """Adds a vector for a character's sound to its own, so that a homophone reads like the word it hides."""

    def __init__(self, frozen: nn.Embedding, tokens: Sequence[str]) -> None:
        super().__init__()
        sounds = [(readings(token) or [""])[0] if len(token) == 1 else "" for token in tokens]
        sounds += [""] * (frozen.num_embeddings - len(tokens))
        names, rows = np.unique(["", *sounds], return_inverse=True)
        self.frozen = frozen
        self.rows = nn.Buffer(torch.from_numpy(rows[1:]))
        voiced = torch.nonzero(self.rows != SILENT)[:, 0]
        log_frequency = shipped_tables().trigrams.log_frequency[[ord(tokens[each]) for each in voiced]]
        members = torch.zeros(len(names), len(voiced))
        members[self.rows[voiced], torch.arange(len(voiced))] = torch.tensor(log_frequency).float().exp()
        vectors = frozen.weight[voiced] - frozen.weight[voiced].mean(0)
        start = SOUND_SHARE * nn.functional.normalize(members, p=1) @ vectors
        self.sounds = nn.Embedding.from_pretrained(start, freeze=False, padding_idx=SILENT)

    def forward(self, ids: Tensor) -> Tensor:
        return self.frozen(ids) + self.sounds(self.rows[ids])

    def update(self) -> dict[str, Tensor]:
        return {"down": self.sounds.weight.half(), "rows": self.rows.short()}


def _has_bfloat16(device: torch.device) -> bool:
    """Where the hardware has it, tuning is several times faster in it."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def _fastest(frozen: nn.Linear, device: torch.device) -> nn.Linear | QuantisedLinear:
    if _has_bfloat16(device):
        return frozen.bfloat16()
    return QuantisedLinear(frozen) if device.type == "cpu" and torch.cpu._is_vnni_supported() else frozen


@contextmanager
def tuning(embedding: FrozenEmbedding, options: Tuning) -> Iterator[None]:
    """Within this, the update is among the embedding's parameters. Afterwards its encoder carries it."""
    body: Any = load_body(embedding.choice.name, embedding.choice.layers).requires_grad_(False)
    body.set_attn_implementation("eager")  # the fused kernel's backward pass is slow on a CPU
    device = embedding.probe.device
    halved = _has_bfloat16(device)
    layers: dict[str, LowRankLinear | SoundedEmbedding] = {}
    for name, module in body.named_modules():
        if isinstance(module, nn.Linear) and "pooler" not in name:
            layers[name] = LowRankLinear(_fastest(module, device), options.rank)
        elif options.sounds and module is body.get_input_embeddings():
            tokenizer = embedding.reader.tokenizer
            tokens = [tokenizer.id_to_token(each) or "" for each in range(tokenizer.get_vocab_size())]
            layers[name] = SoundedEmbedding(module, tokens)
        elif isinstance(module, nn.Dropout):
            module.p = 0  # slow on a CPU, and so brief a pass does not overfit
    for name, layer in layers.items():
        body.set_submodule(name, layer)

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
        f"{name}.{part}": tensor.detach().cpu().numpy()
        for name, layer in layers.items()
        for part, tensor in layer.update().items()
    }
    embedding.reload()
