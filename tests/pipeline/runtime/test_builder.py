import numpy as np
import onnx

from pipeline.runtime.builder import GraphBuilder
from pipeline.runtime.sessions import open_session


def test_a_graph_passes_the_standards_checker_and_computes_what_it_says():
    weights = np.arange(600, dtype=np.float32).reshape(200, 3).T  # not contiguous, and past a byte in size
    graph = GraphBuilder()
    product = graph.op("MatMul", graph.input("rows", np.float32, 2), weights)
    joined = graph.op("Concat", product, graph.op("ReduceMax", product, [-1]), axis=-1)
    padded = graph.op("Pad", joined, [0, 1, 0, 0], mode="edge")
    graph.output("result", graph.op("Transpose", padded, perm=[1, 0]), 2)
    rows = np.array([[1, 2, 3], [0, -1, 0]], np.float32)

    onnx.checker.check_model(onnx.load_from_string(graph.serialised()), full_check=True)
    (result,) = open_session(graph.serialised(), threads=1).run(None, {"rows": rows})

    expected = rows @ weights
    assert np.array_equal(result.T, np.column_stack([expected[:, 0], expected, expected.max(1)]))
