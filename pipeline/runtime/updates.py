"""A fine-tuned encoder, kept as a low-rank difference from the hub's weights."""

from collections.abc import Mapping

import safetensors.torch
import torch

from pipeline.versions import fingerprint

Update = Mapping[str, torch.Tensor]  # "LAYER.up" and "LAYER.down" for each linear layer that changed


@torch.no_grad()
def apply_update(body: torch.nn.Module, update: Update) -> None:
    for layer in {name.rpartition(".")[0] for name in update}:
        change = update[f"{layer}.up"].float() @ update[f"{layer}.down"].float()
        body.get_parameter(f"{layer}.weight").add_(change)


def updated_version(version: str, update: Update | None) -> str:
    return fingerprint(version, safetensors.torch.save(dict(update))) if update else version
