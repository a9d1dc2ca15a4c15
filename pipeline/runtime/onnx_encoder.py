"""The CPU path: a graph on ONNX Runtime, prepared on first use and cached."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import safetensors.torch
import torch
from filelock import FileLock
from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from transformers import AutoConfig, AutoModel

from pipeline.errors import DecloakError
from pipeline.runtime.encoder import Encoder, Rows
from pipeline.runtime.hub import load_pretrained, model_revision
from pipeline.runtime.updates import Update, updated_version
from pipeline.versions import fingerprint

GRAPH_FORMAT = 1  # raise it when graph.py would write another graph

onnxruntime.disable_telemetry_events()  # for Windows, and for a program that loaded it before we did


def _prepare(name: str, layers: int, precision: str, path: Path, update: Update) -> None:
    """Export in a process of its own, since exporting takes more memory than a worker may keep."""
    load_pretrained(AutoModel, name, num_hidden_layers=0)  # download here, where its progress shows
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True)) as progress:
        progress.add_task(f"Preparing {name} in {precision} (first use only)", total=None)
        command = [
            sys.executable,
            "-P",
            "-m",
            "pipeline.runtime.graph",
            name,
            str(layers),
            precision,
            str(path),
        ]
        export = subprocess.run(command, input=safetensors.torch.save(dict(update)), capture_output=True)
    if export.returncode:
        cause = (
            export.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            or f"exit status {export.returncode}"
        )
        raise DecloakError(
            f"Cannot prepare {name} in {precision}; --profile fast needs no encoder. ({cause})"
        )


def _graph(name: str, layers: int, precision: str, update: Update) -> Path:
    """A graph that is there already needs no lock, so a full cache may be read-only."""
    weights = updated_version(fingerprint(name, model_revision(name)), update)
    path = user_cache_path("decloak") / f"encoder-{weights}-{layers}-{precision}-v{GRAPH_FORMAT}.onnx"
    if path.exists():
        return path
    try:
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _prepare(name, layers, precision, path, update)
    except OSError as error:
        raise DecloakError(
            f"Cannot write in {path.parent} ({error.strerror}), which lacks {name} in {precision}: "
            "fill it with `decloak download` and these settings, where it can be written."
        ) from None
    return path


class OnnxEncoder(Encoder):
    def __init__(
        self, name: str, layers: int | None, threads: int | None, precision: str, update: Update | None = None
    ) -> None:
        super().__init__(name, torch.device("cpu"), update, precision)
        layers = layers or load_pretrained(AutoConfig, name).num_hidden_layers
        path = _graph(name, layers, precision, update or {})
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or torch.get_num_threads()
        # Threads that spin while they wait would starve torch and the other stages.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def _forward(self, rows: Rows) -> torch.Tensor:
        return torch.from_numpy(self._session.run(None, {"ids": np.array(rows, np.int64)})[0])
