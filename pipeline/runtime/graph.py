"""Turning an encoder into an ONNX graph whose int8 result for a row does not depend on its batch.

Stock dynamic quantisation takes one scale from the whole batch. Here each token has its own.
"""

import logging
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
import safetensors.numpy
import torch
from onnx import helper, numpy_helper

from pipeline.runtime.onnx_encoder import HEAD
from pipeline.runtime.torch_encoder import VocabularyHead, load_body
from pipeline.runtime.updates import Update

# AVX2 sums pairs of products in 16 bits, which full 8-bit weights would overflow.
WEIGHT_RANGE = 63


class _HiddenStates(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=ids).last_hidden_state


def _exported(module: torch.nn.Module, name: str, sample: torch.Tensor, axes: list[str]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            (sample,),
            input_names=[name],
            dynamic_shapes=(dict(enumerate(axes)),),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


def export(model: torch.nn.Module) -> onnx.ModelProto:
    """The fp32 graph, from rows of equal length to hidden states."""
    model.set_attn_implementation("eager")  # type: ignore[operator]
    return _exported(_HiddenStates(model), "ids", torch.ones(3, 9, dtype=torch.long), ["rows", "tokens"])


def export_head(name: str) -> onnx.ModelProto:
    """The fp32 graph, from hidden states to each token's log probability."""
    head = VocabularyHead(name)
    if decoder := head.model.get_output_embeddings():  # tied to the input's table, it would stay in fp32
        decoder.weight = torch.nn.Parameter(decoder.weight.clone())
    return _exported(head, "states", torch.ones(3, head.model.config.hidden_size), ["positions"])


def _quantised_input(name: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("Abs", [name], [f"{name}.size"]),
        helper.make_node("ReduceMax", [f"{name}.size", "last_axis"], [f"{name}.peak"]),
        helper.make_node("Div", [name, f"{name}.peak"], [f"{name}.unit"]),
        helper.make_node("QuantizeLinear", [f"{name}.unit", "step", "zero"], [f"{name}.int8"]),
    ]


def _quantised_product(source: str, weight: str, result: str) -> list[onnx.NodeProto]:
    operands = [f"{source}.int8", weight, "step", f"{weight}.scale", "zero"]
    return [
        helper.make_node("MatMulIntegerToFloat", operands, [f"{result}.raw"], domain="com.microsoft"),
        helper.make_node("Mul", [f"{result}.raw", f"{source}.peak"], [result]),
    ]


def quantise(model: onnx.ModelProto) -> onnx.ModelProto:
    """Replace each product with a weight matrix by its int8 form, in place."""
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    added = {
        "last_axis": np.array([-1]),
        "step": np.array(1 / 127, np.float32),
        "zero": np.array(128, np.uint8),
    }
    nodes: list[onnx.NodeProto] = []
    quantised_inputs = set()
    for node in model.graph.node:
        if node.op_type != "MatMul" or node.input[1] not in weights:
            nodes.append(node)
            continue
        source, weight = node.input
        if f"{weight}.scale" not in added:
            matrix = numpy_helper.to_array(weights[weight])
            scale = added[f"{weight}.scale"] = np.abs(matrix).max(axis=0).clip(1e-9) / WEIGHT_RANGE
            weights[weight].CopyFrom(numpy_helper.from_array(np.rint(matrix / scale).astype(np.int8), weight))
        if source not in quantised_inputs:
            quantised_inputs.add(source)
            nodes += _quantised_input(source)
        nodes += _quantised_product(source, weight, node.output[0])
    model.graph.ClearField("node")
    model.graph.ClearField("value_info")
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in added.items())
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model


def write_graph(name: str, part: str, precision: str, path: Path, update: Update) -> None:
    graph = export_head(name) if part == HEAD else export(load_body(name, int(part), update))
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes((quantise(graph) if precision == "int8" else graph).SerializeToString())
    unfinished.replace(path)


if __name__ == "__main__":
    name, part, precision, path = sys.argv[1:]
    write_graph(name, part, precision, Path(path), safetensors.numpy.load(sys.stdin.buffer.read()))
