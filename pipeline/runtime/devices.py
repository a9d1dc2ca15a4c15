"""Choosing the device. torch is imported only where there may be a GPU, or to train."""

import ctypes
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import structlog

from pipeline.errors import DecloakError

if TYPE_CHECKING:
    import torch

log = structlog.get_logger()

CPU = "cpu"
DRIVERS = ("libcuda.so.1", "nvcuda.dll", "libamdhip64.so")


def _has_driver() -> bool:
    for library in DRIVERS:
        with suppress(OSError):
            ctypes.CDLL(library)
            return True
    return False


def _cards() -> int:
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def _fault(name: str) -> str | None:
    """torch also lists a card that it has no kernels for, so one is run."""
    import torch

    try:
        ones = torch.ones(8, 8, device=name)
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).partition("\n")[0]
    return None


@cache
def device_name(name: str = "auto") -> str:
    """`cpu`, or a card that works."""
    if name == CPU or (name == "auto" and not (_has_driver() and _cards())):
        return CPU
    card = "cuda" if name == "auto" else name
    kind, _, index = card.partition(":")
    if kind != "cuda" or not (index or "0").isdigit() or int(index or 0) >= _cards():
        raise DecloakError(f"There is no device {name!r} here. Use --device auto, or cpu.")
    if (fault := _fault(card)) is None:
        return card
    if name != "auto":
        raise DecloakError(f"This torch cannot use {name!r}. Use --device auto, or cpu. ({fault})")
    log.warning("this torch cannot use the GPU, so the models run on the CPU", error=fault)
    return CPU


def pick_device(name: str = "auto", threads: int | None = None) -> "torch.device":
    """The device of that name. `threads` caps torch's CPU threads for the whole process."""
    import torch

    if threads:
        torch.set_num_threads(threads)
    device = torch.device(device_name(name))
    if device.type == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, which takes far longer
    return device


def precision_name(device: "torch.device | str", on_cpu: str = "fp32") -> str:
    if str(device) == CPU:
        return on_cpu
    import torch

    return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"


def precision(device: "torch.device") -> "torch.dtype":
    import torch

    return {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}[precision_name(device)]
