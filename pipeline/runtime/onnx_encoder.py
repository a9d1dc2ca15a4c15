"""The CPU path: a graph on ONNX Runtime, prepared on first use and cached."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from pipeline.errors import DecloakError
from pipeline.runtime.batches import TokenBatcher
from pipeline.runtime.devices import CPU
from pipeline.runtime.encoder import Encoder, Rows
from pipeline.runtime.hub import load_pretrained, model_revision
from pipeline.runtime.sessions import open_session
from pipeline.runtime.traits import traits_of
from pipeline.runtime.updates import Update, packed, updated_version
from pipeline.versions import fingerprint

GRAPH_FORMAT = 1  # raise it when graph.py would write another graph
HEAD = "head"  # in place of a number of layers


def _prepare(name: str, part: str, precision: str, path: Path, update: Update) -> None:
    """Export in a process of its own, since exporting takes more memory than a worker may keep."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
    from transformers import AutoModel

    load_pretrained(AutoModel, name, num_hidden_layers=0)  # download here, where its progress shows
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True)) as progress:
        progress.add_task(f"Preparing {name} in {precision} (first use only)", total=None)
        command = [sys.executable, "-P", "-m", "pipeline.runtime.graph", name, part, precision, str(path)]
        export = subprocess.run(command, input=packed(update), capture_output=True)
    if export.returncode:
        cause = (
            export.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            or f"exit status {export.returncode}"
        )
        raise DecloakError(
            f"Cannot prepare {name} in {precision}; --profile fast needs no encoder. ({cause})"
        )


def _graph(name: str, part: str, precision: str, update: Update) -> Path:
    """A graph that is there already needs no lock, so a full cache may be read-only."""
    weights = updated_version(fingerprint(name, model_revision(name)), update)
    path = user_cache_path("decloak") / f"encoder-{weights}-{part}-{precision}-v{GRAPH_FORMAT}.onnx"
    if path.exists():
        return path
    from filelock import FileLock

    try:
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _prepare(name, part, precision, path, update)
    except OSError as error:
        raise DecloakError(
            f"Cannot write in {path.parent} ({error.strerror}), which lacks {name} in {precision}: "
            "fill it with `decloak download` and these settings, where it can be written."
        ) from None
    return path


class OnnxEncoder(Encoder):
    batcher = TokenBatcher(512)  # the graph takes no padding, and a CPU gains nothing from a large batch

    def __init__(
        self, name: str, layers: int | None, threads: int | None, precision: str, update: Update | None = None
    ) -> None:
        super().__init__(name, CPU, update, precision)
        self._threads, self._precision = threads, precision
        part = str(layers or traits_of(name).layers)
        self._session = open_session(_graph(name, part, precision, update or {}), threads)

    def _empty(self, tokens: int) -> np.ndarray:
        return np.empty((tokens, self.width), np.float32)

    def _forward(self, rows: Rows) -> np.ndarray:
        return self._session.run(None, {"ids": np.array(rows, np.int64)})[0]

    def load_head(self) -> None:
        self._head = open_session(_graph(self.name, HEAD, self._precision, {}), self._threads)

    def log_probs(self, states: np.ndarray, lines: list[int], tokens: list[int]) -> list[float]:
        return self._head.run(None, {"states": states})[0][lines, tokens].tolist()
