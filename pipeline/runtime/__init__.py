"""Running Hugging Face encoders: int8 on a CPU, half precision on a GPU."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.runtime.encoder import Encoder
    from pipeline.runtime.updates import Update

# Read as ONNX Runtime loads; without it, that reports to its makers and keeps an id for this machine.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def load_encoder(
    name: str,
    *,
    layers: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    exact: bool = False,
    update: "Update | None" = None,
) -> "Encoder":
    """The first `layers` layers of a model. `exact` keeps a CPU in fp32."""
    from pipeline.runtime.devices import CPU, device_name, pick_device

    if device_name(device) == CPU:
        from pipeline.runtime.onnx_encoder import OnnxEncoder

        return OnnxEncoder(name, layers, threads, "fp32" if exact else "int8", update)
    from pipeline.runtime.torch_encoder import TorchEncoder, load_body

    return TorchEncoder(name, load_body(name, layers, update), pick_device(device, threads), update)
