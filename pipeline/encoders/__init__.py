"""Running Hugging Face encoders: int8 on a CPU, half precision on a GPU."""

from pipeline.encoders.devices import pick_device
from pipeline.encoders.encoder import Encoder, TorchEncoder, load_body

__all__ = ["Encoder", "load_encoder"]


def load_encoder(
    name: str,
    *,
    layers: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    exact: bool = False,
) -> Encoder:
    """The first `layers` layers of a model. `exact` keeps a CPU in fp32."""
    place = pick_device(device, threads)
    if place.type == "cuda":
        return TorchEncoder(name, load_body(name, layers), place)
    from pipeline.encoders.runtime import OnnxEncoder

    return OnnxEncoder(name, layers, threads, "fp32" if exact else "int8")
