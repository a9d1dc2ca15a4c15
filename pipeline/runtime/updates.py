"""A fine-tuned encoder, kept as a low-rank difference from the hub's weights."""

from collections.abc import Mapping

import safetensors.torch
import torch

from pipeline.versions import fingerprint

# A linear layer gains the product of "LAYER.up" and "LAYER.down". Each row of an embedding table gains
# the row of "LAYER.down" that "LAYER.rows" names.
Update = Mapping[str, torch.Tensor]


@torch.no_grad()
def apply_update(body: torch.nn.Module, update: Update) -> None:
    for layer in {name.rpartition(".")[0] for name in update}:
        down, rows = update[f"{layer}.down"].float(), update.get(f"{layer}.rows")
        change = update[f"{layer}.up"].float() @ down if rows is None else down[rows.long()]
        body.get_parameter(f"{layer}.weight").add_(change)


def updated_version(version: str, update: Update | None) -> str:
    return fingerprint(version, safetensors.torch.save(dict(update))) if update else version
