"""The shipped count tables, loaded once for the gate and the classifier's reader."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from pipeline.text.trigrams import Trigrams
from pipeline.versions import fingerprint

TRIGRAMS_FILE = Path(__file__).with_name("weights") / "trigrams.safetensors"


class Tables(NamedTuple):
    trigrams: Trigrams
    hostility: np.ndarray
    version: str


@cache
def shipped_tables() -> Tables:
    stored = TRIGRAMS_FILE.read_bytes()
    arrays = load(stored)
    return Tables(Trigrams(arrays), arrays["hostility"], fingerprint(stored))
