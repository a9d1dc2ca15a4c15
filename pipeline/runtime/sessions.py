"""Opening an ONNX graph on the CPU."""

import os
from pathlib import Path

import onnxruntime

onnxruntime.disable_telemetry_events()  # for Windows, and for a program that loaded it before we did


def _default_threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_session(graph: Path | bytes, threads: int | None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or _default_threads()
    # Threads that spin while they wait would starve the other stages.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # a plan for each shape of batch would pile up
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
