"""The gate: a small network that turns cheap evidence into the log odds that a candidate is real."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from pipeline.filtering.features import Features, Question
from pipeline.text.tables import shipped_tables
from pipeline.versions import fingerprint

GATE_FILE = Path(__file__).with_name("weights") / "gate.safetensors"
QUESTIONS_AT_ONCE = 4096


class Gate:
    def __init__(self) -> None:
        tables = shipped_tables()
        self.evidence = Features(tables.trigrams)
        self.hostility_weights = tables.heat
        self.version = fingerprint(tables.version, GATE_FILE.read_bytes())
        tensors = load_file(GATE_FILE)
        self._layers = [
            (tensors[f"{layer}.weight"], tensors[f"{layer}.bias"]) for layer in range(len(tensors) // 2)
        ]

    def log_odds(self, questions: Sequence[Question]) -> list[float]:
        found = []
        for start in range(0, len(questions), QUESTIONS_AT_ONCE):
            values = self.evidence.measure(questions[start : start + QUESTIONS_AT_ONCE])
            for layer, (weight, bias) in enumerate(self._layers):
                # Not `@`, whose BLAS threads go on spinning afterwards and take a core from the models.
                values = np.einsum("ri,io->ro", values.clip(min=0) if layer else values, weight) + bias
            found += values[:, 0].tolist()
        return found
