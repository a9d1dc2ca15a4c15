"""Choosing the device."""

import torch

from pipeline.errors import DecloakError


def pick_device(name: str = "auto", threads: int | None = None) -> torch.device:
    """The device of that name. `threads` caps torch's CPU threads for the whole process."""
    if threads:
        torch.set_num_threads(threads)
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, index = name.partition(":")
    if name == "cpu" or (
        kind == "cuda" and (index or "0").isdigit() and int(index or 0) < torch.cuda.device_count()
    ):
        return torch.device(name)
    raise DecloakError(f"There is no device {name!r} here. Use --device auto, or cpu.")


def precision(device: torch.device) -> torch.dtype:
    if device.type != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16


def precision_name(device: torch.device, on_cpu: str = "fp32") -> str:
    return {torch.bfloat16: "bf16", torch.float16: "fp16"}.get(precision(device), on_cpu)
