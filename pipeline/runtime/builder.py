"""Writing a small ONNX graph by hand.

The `onnx` package would add half a second to every start, so the few messages needed are encoded here.
Their field numbers are those of onnx.proto.
"""

import numpy as np

OPSET, IR_VERSION = 18, 8
ELEMENT_TYPES = {"float32": 1, "int32": 6, "int64": 7}

Operand = str | np.ndarray | list[int]  # a value's name, or a constant
Attribute = int | str | list[int]
Field = tuple[int, int | str | bytes]  # its number and value


def _varint(number: int) -> bytes:
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields: Field) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _message((1, name), *((8, each) for each in value), (20, 7))
    return _message((1, name), *([(3, value), (20, 2)] if isinstance(value, int) else [(4, value), (20, 3)]))


def _tensor(name: str, array: np.ndarray) -> bytes:
    content = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
    sizes = ((1, size) for size in array.shape)
    return _message(*sizes, (2, ELEMENT_TYPES[array.dtype.name]), (8, name), (9, content))


def _value_info(name: str, dtype: type, axes: int) -> bytes:
    """Of a tensor whose axes may have any size."""
    kind = _message((1, ELEMENT_TYPES[np.dtype(dtype).name]), (2, _message(*[(1, b"")] * axes)))
    return _message((1, name), (2, _message((1, kind))))


class GraphBuilder:
    def __init__(self) -> None:
        self._fields: list[Field] = [(2, type(self).__name__)]
        self._constants: dict[int, tuple[Operand, str]] = {}  # by id, so each is kept alive

    def input(self, name: str, dtype: type, axes: int) -> str:
        self._fields.append((11, _value_info(name, dtype, axes)))
        return name

    def output(self, name: str, source: str, axes: int) -> None:
        self._fields.append((1, _message((1, source), (2, name), (4, "Identity"))))
        self._fields.append((12, _value_info(name, np.float32, axes)))

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        if id(operand) not in self._constants:
            name = f"constant{len(self._constants)}"
            self._constants[id(operand)] = operand, name
            self._fields.append((5, _tensor(name, np.asarray(operand))))
        return self._constants[id(operand)][1]

    def op(self, kind: str, *operands: Operand, **attributes: Attribute) -> str:
        """Add a node, and name its result."""
        sources = [(1, self._name(operand)) for operand in operands]
        result = f"{kind}{len(self._fields)}"
        settings = ((5, _attribute(name, value)) for name, value in attributes.items())
        self._fields.append((1, _message(*sources, (2, result), (4, kind), *settings)))
        return result

    def serialised(self) -> bytes:
        return _message((1, IR_VERSION), (7, _message(*self._fields)), (8, _message((2, OPSET))))
