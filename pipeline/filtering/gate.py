"""The gate: a small network that turns cheap evidence into the log odds that a candidate is real."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from pipeline.filtering.features import Columns, Features, Question, trigram_gain
from pipeline.text.tables import shipped_tables
from pipeline.versions import fingerprint

GATE_FILE = Path(__file__).with_name("weights") / "gate.safetensors"
QUESTIONS_AT_ONCE = 4096
LEAST_GAIN = -8  # nats; half of the candidates lie below it, and one real homophone in a thousand
NOT_ASKED = -20.0  # log odds


def is_worth_asking(questions: Sequence[Question], trigram_gains: np.ndarray) -> np.ndarray:
    """False for a homophone that reads far worse restored, which spares it the costly features."""
    only_sounds_alike = np.array([set(question.tricks) == {"homophone"} for question in questions])
    return ~only_sounds_alike | (trigram_gains >= LEAST_GAIN)


class Gate:
    def __init__(self) -> None:
        tables = shipped_tables()
        self.features = Features(tables.trigrams)
        self.hostility_weights = tables.hostility
        self.version = fingerprint(tables.version, GATE_FILE.read_bytes())
        with safe_open(GATE_FILE, "numpy") as stored:
            self._inputs = stored.metadata()["features"].split()
        tensors = load_file(GATE_FILE)
        self._layers = [
            (tensors[f"{layer}.weight"], tensors[f"{layer}.bias"]) for layer in range(len(tensors) // 2)
        ]

    def log_odds(self, questions: Sequence[Question]) -> list[float]:
        found = np.full(len(questions), NOT_ASKED)
        for start in range(0, len(questions), QUESTIONS_AT_ONCE):
            batch = questions[start : start + QUESTIONS_AT_ONCE]
            fluency = self.features.fluency(batch)
            rows = is_worth_asking(batch, trigram_gain(fluency)).nonzero()[0].tolist()
            if rows:
                columns = self.features.measure([batch[row] for row in rows], fluency[..., rows])
                found[start:][rows] = self._network(columns)
        return found.tolist()

    def _network(self, columns: Columns) -> np.ndarray:
        values = np.array([columns[name] for name in self._inputs]).T.copy()
        for layer, (weight, bias) in enumerate(self._layers):
            # Not `@`, whose BLAS threads go on spinning afterwards and take a core from the models.
            values = np.einsum("ri,io->ro", np.maximum(values, 0) if layer else values, weight) + bias
        return values[:, 0]
