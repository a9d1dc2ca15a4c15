"""Running a Tad graph on rows of any length."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pipeline.classifying.inputs import NetworkInput, stacked
from pipeline.classifying.onnx_model.graph import FAR_BELOW, MARK_NUMBER, Arrays, TadGraph
from pipeline.classifying.options import Architecture
from pipeline.classifying.questions import FIRST_HARM, Heads
from pipeline.classifying.readers import EncoderReader, Vocabulary
from pipeline.runtime.batches import TokenBatcher

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

BATCHER = TokenBatcher(256, padding=24)  # a batch's values then stay in a core's own cache


class OnnxTad:
    """The graph is built when the first row needs it."""

    def __init__(
        self, embedding: Vocabulary | EncoderReader, arrays: Arrays, architecture: Architecture, heads: Heads
    ) -> None:
        self.embedding = embedding
        self.heads = heads
        self._arrays, self._architecture = arrays, architecture
        self._domains = len(arrays["domain_outputs"])

    @cached_property
    def _session(self) -> "InferenceSession":
        # Each step ends sooner than a second thread would wake.
        return TadGraph(self._arrays, self._architecture, self.heads).session(threads=1)

    def _run(self, rows: Sequence[NetworkInput], outputs: list[str]) -> list[np.ndarray]:
        lengths = np.array([len(row.ids) for row in rows], np.int32)
        marks = stacked([row.marks for row in rows]).dot(MARK_NUMBER).T
        feed = {
            "ids": stacked(self.embedding.inputs([row.ids for row in rows])).swapaxes(0, 1),
            "marks": marks,
            "lengths": lengths,
            "padding": (np.arange(len(marks))[:, None] >= lengths[:, None, None]) * FAR_BELOW,
        }
        return self._session.run(outputs, feed)

    def predict(self, rows: Sequence[NetworkInput]) -> tuple[np.ndarray, np.ndarray]:
        answers = np.zeros((len(rows), FIRST_HARM + self.heads.harm_outputs))
        domains = np.zeros((len(rows), self._domains))

        def forward(batch: list[int]) -> None:
            found = self._run([rows[number] for number in batch], ["answers", "domains"])
            answers[batch], domains[batch] = found[0][:, 0], found[1][:, 0]

        BATCHER.run([len(row.ids) for row in rows], forward)
        return answers, domains

    def attention(self, row: NetworkInput) -> list[float]:
        (attention,), (domains,) = self._run([row], ["attention", "domains"])
        return (attention * np.exp(domains.T)).sum(0).tolist()
