"""Describing a small ONNX graph, and opening it on the CPU.

Importing `onnx` can take a second, so the file that it writes is cached. That file holds no weights:
one serves every checkpoint of the same shape.
"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

import numpy as np
from platformdirs import user_cache_path

from pipeline.runtime.sessions import UNREADABLE_GRAPH, open_session
from pipeline.versions import fingerprint

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

OPSET, IR_VERSION = 18, 8

Operand = str | np.ndarray | int | list[int]  # a value's name, weights, or a constant
Attribute = int | str | list[int]


class Node(NamedTuple):
    kind: str
    sources: list[str]
    result: str
    attributes: dict[str, Attribute]


class GraphBuilder:
    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._inputs: dict[str, tuple[np.dtype, int]] = {}  # each one's type and number of axes
        self._outputs: dict[str, int] = {}
        self._constants: dict[str, int | list[int]] = {}
        self._weights: dict[str, np.ndarray] = {}

    def input(self, name: str, dtype: type, axes: int) -> str:
        self._inputs[name] = np.dtype(dtype), axes
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Attribute) -> str:
        """Add a node, and name its result."""
        result = f"{kind}{len(self._nodes)}"
        self._nodes.append(Node(kind, list(map(self.name_of, operands)), result, attributes))
        return result

    def output(self, name: str, axes: int, kind: str, *operands: Operand, **attributes: Attribute) -> str:
        """Add a node whose result can be asked for."""
        self._nodes.append(Node(kind, list(map(self.name_of, operands)), name, attributes))
        self._outputs[name] = axes
        return name

    def name_of(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"constant{len(self._constants) + len(self._weights)}"
        if isinstance(operand, np.ndarray):
            self._weights[name] = np.ascontiguousarray(operand, np.float32)
        else:
            self._constants[name] = operand
        return name

    def _serialised(self) -> bytes:
        from onnx import TensorProto, helper, numpy_helper

        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), [None] * axes)
            for name, (dtype, axes) in self._inputs.items()
        ]
        outputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * axes)
            for name, axes in self._outputs.items()
        ]
        tensors = [numpy_helper.from_array(np.array(each), name) for name, each in self._constants.items()]
        tensors += [
            TensorProto(
                name=name,
                dims=array.shape,
                data_type=TensorProto.FLOAT,
                data_location=TensorProto.EXTERNAL,
                external_data=[{"key": "location", "value": name}],
            )
            for name, array in self._weights.items()
        ]
        nodes = [
            helper.make_node(kind, sources, [result], **attributes)  # type: ignore[arg-type]
            for kind, sources, result, attributes in self._nodes
        ]
        graph = helper.make_graph(nodes, "graph", inputs, outputs, tensors)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets).SerializeToString()

    def session(self, threads: int | None) -> "InferenceSession":
        shapes = {name: array.shape for name, array in self._weights.items()}
        version = fingerprint(OPSET, self._nodes, self._inputs, self._outputs, self._constants, shapes)
        path = user_cache_path("decloak") / f"graph-{version}.onnx"
        with suppress(OSError, *UNREADABLE_GRAPH):
            return open_session(path.read_bytes(), threads, self._weights)
        graph = self._serialised()
        with suppress(OSError):  # a cache that cannot be written only costs the next start its second
            _write(path, graph)
        return open_session(graph, threads, self._weights)


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, since workers start together."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{uuid4().hex}.part")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
