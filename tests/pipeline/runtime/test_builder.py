import numpy as np
import pytest

from pipeline.runtime.builder import GraphBuilder

ROWS = np.array([[1, 2, 3], [0, -1, 0]], np.float32)
WEIGHTS = np.arange(6000, dtype=np.float32).reshape(2000, 3).T  # not contiguous


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def assert_computes(weights, reduction="ReduceMax"):
    graph = GraphBuilder()
    product = graph.op("MatMul", graph.input("rows", np.float32, 2), weights)
    joined = graph.op("Concat", product, graph.op(reduction, product, [-1]), axis=-1)
    graph.output("result", 2, "Transpose", joined, perm=[1, 0])
    (result,) = graph.session(threads=1).run(None, {"rows": ROWS})

    expected = ROWS @ weights
    reduced = expected.max(1) if reduction == "ReduceMax" else expected.min(1)
    assert np.array_equal(result.T, np.column_stack([expected, reduced]))


def test_graphs_that_differ_only_in_weights_share_a_file_that_holds_none(cache):
    assert_computes(WEIGHTS)
    (path,) = cache.glob("*/*")
    written = path.stat().st_ino
    assert_computes(-WEIGHTS)
    assert [each.stat().st_ino for each in cache.glob("*/*")] == [written]
    assert path.stat().st_size < WEIGHTS.nbytes / 10


def test_other_nodes_or_shapes_are_never_taken_from_the_cache():
    assert_computes(WEIGHTS)
    assert_computes(WEIGHTS, "ReduceMin")
    assert_computes(WEIGHTS[:, :5])


@pytest.mark.parametrize("kept", [0, 2, 40, -3])
def test_a_file_that_was_cut_short_is_written_again(cache, kept):
    assert_computes(WEIGHTS)
    (path,) = cache.glob("*/*")
    whole = path.read_bytes()
    path.write_bytes(whole[:kept])
    assert_computes(WEIGHTS)
    assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(cache):
    cache.write_text("a file, where the folder would be")
    assert_computes(WEIGHTS)
