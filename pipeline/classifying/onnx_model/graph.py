"""The Tad network as an ONNX graph, written straight from a checkpoint's arrays.

It follows `network.py` and `descriptors.py` step by step, and the tests hold that the two agree.
"""

import numpy as np

from pipeline.classifying.options import Architecture
from pipeline.classifying.passages import KINDS, MAX_SEVERITY
from pipeline.classifying.questions import Heads
from pipeline.runtime.builder import GraphBuilder

Arrays = dict[str, np.ndarray]
Shapes = dict[str, tuple[int, ...]]

GATE_ORDER = [0, 3, 1, 2]  # torch keeps an LSTM's input, forget, cell and output gates in another order
FAR_BELOW = np.float32(-1e30)
MARK_NUMBER = np.array([MAX_SEVERITY + 1, 1])  # times a kind and a severity, it gives an entry of `marks`


def tad_shapes(architecture: Architecture, domains: int, heads: Heads) -> Shapes:
    """Of all the arrays but the embedding layer's."""
    width = architecture.width
    linear = {
        "descriptors.P": (2 * width, width),
        "hidden": (width, 2 * width),
        "output": (heads.label_outputs, width),
        "domain_predictor": (domains, width),
    } | ({"harm_output": (heads.harm_outputs, 2 * width)} if heads.harms else {})
    shapes: Shapes = {
        "kinds.weight": (len(KINDS), width),
        "severities.weight": (MAX_SEVERITY + 1, width),
        "descriptors.M": (domains if architecture.descriptors else 1, width),
        "descriptors.Q.weight": (2 * width, width),
        "descriptors.v.weight": (1, 2 * width),
        "domain_outputs": (domains, width, heads.label_outputs),
    }
    for name, shape in linear.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    for way in ("ahead", "back") if architecture.lstm else ():
        for source, size in ("ih", width), ("hh", width // 2):
            shapes[f"lstm.{way}.weight_{source}_l0"] = (2 * width, size)
            shapes[f"lstm.{way}.bias_{source}_l0"] = (2 * width,)
    return shapes


class TadGraph(GraphBuilder):
    """From `ids` (or an encoder's states), `marks` and `lengths` to `answers`, `domains` and `attention`.

    Tokens come in as (tokens, rows), as the LSTM takes them. Each node costs a lone comment a few
    microseconds, so there are few.
    """

    def __init__(self, arrays: Arrays, architecture: Architecture, heads: Heads) -> None:
        super().__init__()
        self._arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._architecture, self._heads = architecture, heads
        lengths, marks = self.input("lengths", np.int32, 1), self.input("marks", np.int64, 2)
        padding = self.input("padding", np.float32, 3)  # (rows, tokens, 1): FAR_BELOW past a row's end, or 0
        hidden = self._hidden_states(marks, lengths)
        context = self.op("ReduceMax", self.op("Add", hidden, padding), [1])
        similarity = self.op("Add", self._similarity(hidden), padding)
        attention = self.output("attention", 3, "Softmax", self.op("Transpose", similarity, perm=[0, 2, 1]))
        specific = self.op("MatMul", attention, hidden)
        domains = self.output("domains", 3, "LogSoftmax", self._linear("domain_predictor", context))
        answers = [self._answers(self._labels(specific, context, domains))]
        if heads.harms:
            representation = self.op("Concat", self.op("ReduceMean", specific, [1]), context, axis=-1)
            answers.append(self._linear("harm_output", representation))
        self.output("answers", 3, "Concat", *answers, axis=-1)

    def _linear(self, name: str, source: str) -> str:
        product = self.op("MatMul", source, self._arrays[f"{name}.weight"].T)
        return self.op("Add", product, self._arrays[f"{name}.bias"])

    def _embedded(self) -> str:
        if (vectors := self._arrays.get("embedding.vectors")) is None:
            return self._linear("embedding.projection", self.input("ids", np.float32, 3))
        table, ids = self.name_of(vectors), self.input("ids", np.int64, 3)
        forms, sounds = (self.op("Gather", table, self.op("Gather", ids, side, axis=2)) for side in (0, 1))
        return self.op("Add", forms, sounds)

    def _hidden_states(self, marks: str, lengths: str) -> str:
        """As (rows, tokens, width)."""
        tokens = self._embedded()
        if self._architecture.marks:
            vectors = 4 * (self._arrays["kinds.weight"][:, None] + self._arrays["severities.weight"])
            tokens = self.op("Add", tokens, self.op("Gather", np.concatenate(vectors), marks))
        if self._architecture.lstm:
            return self._lstm(tokens, lengths)
        return self.op("Transpose", tokens, perm=[1, 0, 2])

    def _lstm(self, tokens: str, lengths: str) -> str:
        def both_ways(name: str) -> np.ndarray:
            stacked = np.stack([self._arrays[f"lstm.{way}.{name}_l0"] for way in ("ahead", "back")])
            return stacked.reshape(2, 4, -1)[:, GATE_ORDER].reshape(stacked.shape)

        states = self.op(
            "LSTM",
            tokens,
            both_ways("weight_ih"),
            both_ways("weight_hh"),
            np.hstack([both_ways("bias_ih"), both_ways("bias_hh")]),
            lengths,
            direction="bidirectional",
            hidden_size=self._architecture.width // 2,
        )
        return self.op("Reshape", self.op("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1])

    def _similarity(self, hidden: str) -> str:
        """Equations 2 and 3, as (rows, tokens, domains). The descriptors' side is worked out here, once."""
        m, p, bias, q, v = (
            self._arrays[f"descriptors.{name}"]
            for name in ("M", "P.weight", "P.bias", "Q.weight", "v.weight")
        )
        if self._architecture.self_attention:
            likeness = m @ m.T
            shares = np.exp(likeness - likeness.max(1, keepdims=True))
            m = shares / shares.sum(1, keepdims=True) @ m
        tokens = self.op("Unsqueeze", self.op("MatMul", hidden, q.T), [2])
        joined = self.op("Tanh", self.op("Add", tokens, m @ p.T + bias))
        # With `v` on the left, ONNX Runtime takes its kernel for a single row, which is far faster.
        products = self.op("Gemm", v, self.op("Flatten", joined, axis=3), transB=1)
        return self.op("Reshape", products, self.op("Shape", joined, end=3))

    def _labels(self, specific: str, context: str, domains: str) -> str:
        """The labels' log probabilities, as (rows, 1, labels)."""
        of_specific, of_context = np.split(self._arrays["hidden.weight"].T, 2)
        shared = self.op("Add", self.op("MatMul", context, of_context), self._arrays["hidden.bias"])
        features = self.op("Tanh", self.op("Add", self.op("MatMul", specific, of_specific), shared))
        if not self._architecture.ensemble:
            return self._log_probs(self._linear("output", self.op("ReduceMean", features, [1])))
        weights = self._arrays["domain_outputs"] + self._arrays["output.weight"].T
        products = self.op("MatMul", self.op("Transpose", features, perm=[1, 0, 2]), weights)
        outputs = self.op("Add", self.op("Transpose", products, perm=[1, 0, 2]), self._arrays["output.bias"])
        weighed = self.op("Add", self._log_probs(outputs), self.op("Transpose", domains, perm=[0, 2, 1]))
        return self.op("ReduceLogSumExp", weighed, [1])

    def _log_probs(self, outputs: str) -> str:
        if self._heads.softmax:
            return self.op("LogSoftmax", outputs)
        # Softplus gives minus the log of: not toxic, toxic, not hate, hate. Each label adds up its own.
        signs = np.array([[1, -1, 0, 0], [0, 0, 1, -1]], np.float32)
        sums = -np.array([[1, 0, 0], [0, 1, 1], [0, 1, 0], [0, 0, 1]], np.float32)
        return self.op("MatMul", self.op("Softplus", self.op("MatMul", outputs, signs)), sums)

    def _answers(self, labels: str) -> str:
        toxic = self.op("ReduceLogSumExp", self.op("Gather", labels, [1, 2], axis=2), [2])
        # Of normal, offensive, hate and toxic: toxic against normal, and hate against offensive.
        signs = np.array([[-1, 0, 0, 1], [0, -1, 1, 0]])
        return self.op("MatMul", self.op("Concat", labels, toxic, axis=2), signs.T)
