"""Putting the scores back at their level, so that the mix of a file's labels cannot move every threshold."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from pipeline.classifying.model import Model
from pipeline.classifying.ngrams import MARK_VALUE
from pipeline.classifying.questions import TOXIC
from pipeline.training.dataset import Dataset

SOFTNESS = 0.4  # in log odds; a row near the line counts in part, which steadies a count of few rows
FARTHEST = 60.0


class Level:
    """Taken before a model learns, on rows that it will not learn from, and restored afterwards."""

    def __init__(
        self, model: Model, rows: Dataset, measure: Callable[[np.ndarray], float], *, encode_all: bool = False
    ) -> None:
        self._model = model
        self._passages = rows.passages
        self._measure = measure
        self._encode_all = encode_all
        self._compact = measure(self._log_odds(with_encoder=False))
        self._encoded = measure(self._log_odds(with_encoder=True)) if model.encoded else 0.0

    @classmethod
    def of_traffic(cls, model: Model, traffic: Dataset) -> "Level":
        """The share that is flagged."""
        return cls(model, traffic, lambda odds: np.average(expit(odds / SOFTNESS), weights=traffic.weights))

    @classmethod
    def of_source(cls, model: Model, source: Dataset) -> "Level":
        """The mean log odds, since few rows that a model was trained on lie near its line."""
        harmless = source.shares[:, 0] > 0.5
        weights = 1 / np.bincount(harmless)[harmless.astype(int)]
        return cls(model, source, lambda odds: np.average(odds, weights=weights), encode_all=True)

    def _log_odds(self, *, with_encoder: bool) -> np.ndarray:
        model = self._model
        opinions = model.compact_opinions(self._passages)
        answers = model.compact_blend.answers(opinions.members)
        asked = np.arange(len(answers)) if self._encode_all else model.unsure(opinions)
        if with_encoder and len(asked):
            members = model.all_opinions(self._passages, opinions, asked).members
            answers[asked] = model.encoded_blend.answers(members)
        return answers[:, TOXIC].clip(-FARTHEST / 3, FARTHEST / 3)

    def _shift(self, level: float, *, with_encoder: bool) -> float:
        odds = self._log_odds(with_encoder=with_encoder)
        return float(brentq(lambda shift: self._measure(odds + shift) - level, -FARTHEST, FARTHEST))

    def restore(self) -> None:
        model = self._model
        # In the n-gram member and not the blend, since that member alone picks the excerpts to score.
        bias = self._shift(self._compact, with_encoder=False) / model.compact_blend.toxic[0] / MARK_VALUE
        model.ngrams.weights[0, 0] += -bias if model.heads.softmax else bias
        if model.encoded:
            *weights, bias = model.encoded_blend.toxic
            bias = round(bias + self._shift(self._encoded, with_encoder=True), 4)
            model.encoded_blend = model.encoded_blend.model_copy(update={"toxic": (*weights, bias)})
