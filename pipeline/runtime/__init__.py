"""Running Hugging Face encoders: int8 on a CPU, half precision on a GPU."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipeline.runtime.encoder import Encoder


def load_encoder(
    name: str,
    *,
    layers: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    exact: bool = False,
) -> "Encoder":
    """The first `layers` layers of a model. `exact` keeps a CPU in fp32."""
    from pipeline.runtime.devices import pick_device
    from pipeline.runtime.encoder import TorchEncoder, load_body
    from pipeline.runtime.onnx_encoder import OnnxEncoder

    place = pick_device(device, threads)
    if place.type == "cuda":
        return TorchEncoder(name, load_body(name, layers), place)
    return OnnxEncoder(name, layers, threads, "fp32" if exact else "int8")
