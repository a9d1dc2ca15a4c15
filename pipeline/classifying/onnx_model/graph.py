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
    """From `ids` (or an encoder's states), `marks` and `lengths` to `answers`, `domains` and `attention`."""

    def __init__(self, arrays: Arrays, architecture: Architecture, heads: Heads) -> None:
        super().__init__()
        self._arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._architecture, self._heads = architecture, heads
        lengths, marks = self.input("lengths", np.int32, 1), self.input("marks", np.int64, 3)
        padding = self.input("padding", np.float32, 3)  # (rows, 1, tokens): FAR_BELOW past a row's end, or 0
        hidden = self._hidden_states(marks, lengths)
        masked = self.op("Add", hidden, self.op("Transpose", padding, perm=[0, 2, 1]))
        context = self.op("ReduceMax", masked, [1])
        attention = self._additive_attention(hidden, padding)
        specific = self.op("MatMul", attention, hidden)
        domains = self.op("LogSoftmax", self._linear("domain_predictor", context))
        answers = self._answers(self._labels(specific, context, domains))
        if heads.harms:
            representation = self.op("Concat", self.op("ReduceMean", specific, [1]), context, axis=-1)
            answers.append(self._linear("harm_output", representation))
        self.output("answers", self.op("Concat", *answers, axis=-1), 3)
        self.output("domains", domains, 3)
        self.output("attention", attention, 3)

    def _linear(self, name: str, source: str) -> str:
        product = self.op("MatMul", source, self._arrays[f"{name}.weight"].T)
        return self.op("Add", product, self._arrays[f"{name}.bias"])

    def _embedded(self) -> str:
        if (vectors := self._arrays.get("embedding.vectors")) is None:
            return self._linear("embedding.projection", self.input("ids", np.float32, 3))
        return self._summed(vectors, vectors, self.input("ids", np.int64, 3))

    def _summed(self, first: np.ndarray, second: np.ndarray, pairs: str) -> str:
        """Each pair of numbers, as the sum of a vector from each table."""
        vectors = [
            self.op("Gather", table, self.op("Gather", pairs, np.array(side), axis=2))
            for side, table in enumerate((first, second))
        ]
        return self.op("Add", *vectors)

    def _hidden_states(self, marks: str, lengths: str) -> str:
        tokens = self._embedded()
        if self._architecture.marks:
            kinds, severities = self._arrays["kinds.weight"], self._arrays["severities.weight"]
            tokens = self.op("Add", tokens, self._summed(4 * kinds, 4 * severities, marks))
        return self._lstm(tokens, lengths) if self._architecture.lstm else tokens

    def _lstm(self, tokens: str, lengths: str) -> str:
        def both_ways(name: str) -> np.ndarray:
            stacked = np.stack([self._arrays[f"lstm.{way}.{name}_l0"] for way in ("ahead", "back")])
            return stacked.reshape(2, 4, -1)[:, GATE_ORDER].reshape(stacked.shape)

        states = self.op(
            "LSTM",
            self.op("Transpose", tokens, perm=[1, 0, 2]),
            both_ways("weight_ih"),
            both_ways("weight_hh"),
            np.hstack([both_ways("bias_ih"), both_ways("bias_hh")]),
            lengths,
            direction="bidirectional",
            hidden_size=self._architecture.width // 2,
        )
        return self.op("Reshape", self.op("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1])

    def _additive_attention(self, hidden: str, padding: str) -> str:
        """Equations 2 and 3. The descriptors' side does not depend on the text, so it is worked out here."""
        m, p, bias, q, v = (
            self._arrays[f"descriptors.{name}"]
            for name in ("M", "P.weight", "P.bias", "Q.weight", "v.weight")
        )
        if self._architecture.self_attention:
            likeness = m @ m.T
            shares = np.exp(likeness - likeness.max(1, keepdims=True))
            m = shares / shares.sum(1, keepdims=True) @ m
        tokens = self.op("MatMul", hidden, q.T)
        similarity = [
            self.op("MatMul", self.op("Tanh", self.op("Add", tokens, each)), v.T) for each in m @ p.T + bias
        ]
        by_domain = self.op("Transpose", self.op("Concat", *similarity, axis=2), perm=[0, 2, 1])
        return self.op("Softmax", self.op("Add", by_domain, padding))

    def _labels(self, specific: str, context: str, domains: str) -> str:
        """The labels' log probabilities, as (rows, 1, labels)."""
        of_specific, of_context = np.split(self._arrays["hidden.weight"].T, 2)
        shared = self.op("Add", self.op("MatMul", context, of_context), self._arrays["hidden.bias"])
        features = self.op("Tanh", self.op("Add", self.op("MatMul", specific, of_specific), shared))
        if not self._architecture.ensemble:
            return self._log_probs(self._linear("output", self.op("ReduceMean", features, [1])))
        weights = self._arrays["domain_outputs"] + self._arrays["output.weight"].T
        products = self.op("MatMul", self.op("Unsqueeze", features, [2]), weights)
        outputs = self.op("Add", self.op("Squeeze", products, [2]), self._arrays["output.bias"])
        weighed = self.op("Add", self._log_probs(outputs), self.op("Transpose", domains, perm=[0, 2, 1]))
        return self.op("ReduceLogSumExp", weighed, [1])

    def _log_probs(self, outputs: str) -> str:
        if self._heads.softmax:
            return self.op("LogSoftmax", outputs)
        # Softplus gives minus the log of: not toxic, toxic, not hate, hate. Each label adds up its own.
        signs = np.array([[1, -1, 0, 0], [0, 0, 1, -1]], np.float32)
        sums = -np.array([[1, 0, 0], [0, 1, 1], [0, 1, 0], [0, 0, 1]], np.float32)
        return self.op("MatMul", self.op("Softplus", self.op("MatMul", outputs, signs)), sums)

    def _answers(self, labels: str) -> list[str]:
        normal, offensive, hate = (self.op("Gather", labels, [label], axis=2) for label in range(3))
        toxic = self.op("ReduceLogSumExp", self.op("Gather", labels, [1, 2], axis=2), [2])
        return [self.op("Sub", toxic, normal), self.op("Sub", hate, offensive)]
