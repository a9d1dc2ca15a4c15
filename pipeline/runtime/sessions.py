"""Opening an ONNX graph on the CPU."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as errors

onnxruntime.disable_telemetry_events()  # for Windows, and for a program that loaded it before we did

UNREADABLE_GRAPH = errors.Fail, errors.InvalidArgument, errors.InvalidGraph, errors.InvalidProtobuf


def _default_threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_session(
    graph: Path | bytes, threads: int | None, weights: Mapping[str, np.ndarray] | None = None
) -> onnxruntime.InferenceSession:
    """`weights` are those that the graph names as external."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or _default_threads()
    # Threads that spin while they wait would starve the other stages.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # a plan for each shape of batch would pile up
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)
    session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    session.weights = values  # it may read their memory in place
    return session
