"""A fine-tuned encoder, kept as a low-rank difference from the hub's weights."""

from collections.abc import Mapping

import numpy as np
import safetensors.numpy

from pipeline.versions import fingerprint

# A linear layer gains the product of "LAYER.up" and "LAYER.down". Each row of an embedding table gains
# the row of "LAYER.down" that "LAYER.rows" names.
Update = Mapping[str, np.ndarray]


def packed(update: Update) -> bytes:
    return safetensors.numpy.save(dict(update))


def updated_version(version: str, update: Update | None) -> str:
    return fingerprint(version, packed(update)) if update else version
