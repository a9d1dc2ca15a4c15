"""Writing a small ONNX graph by hand."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

OPSET, IR_VERSION = 18, 8

Operand = str | np.ndarray | list[int]  # a value's name, or a constant


class GraphBuilder:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []
        self._constants: dict[int, tuple[object, TensorProto]] = {}  # by id, so each is kept alive

    def input(self, name: str, dtype: type, axes: int) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * axes))
        return name

    def output(self, name: str, source: str) -> None:
        self._nodes.append(helper.make_node("Identity", [source], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if id(operand) not in self._constants:
            name = f"constant{len(self._constants)}"
            self._constants[id(operand)] = operand, numpy_helper.from_array(np.asarray(operand), name)
        return self._constants[id(operand)][1].name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        """Add a node, and name its result."""
        result = f"{kind}{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, list(map(self._name, operands)), [result], **attributes))
        return result

    def serialised(self) -> bytes:
        constants = [tensor for _, tensor in self._constants.values()]
        graph = helper.make_graph(self._nodes, type(self).__name__, self._inputs, self._outputs, constants)
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
        )
        return model.SerializeToString()
