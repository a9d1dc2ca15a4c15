"""One language's classifier: compact members read every passage, and the encoder those they are unsure of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np
import torch

from pipeline.classifying.blend import Blend
from pipeline.classifying.compact import CompactEmbedding
from pipeline.classifying.examples import Example
from pipeline.classifying.network import Tad
from pipeline.classifying.ngrams import Ngrams, features_of
from pipeline.classifying.options import Plan
from pipeline.classifying.passages import Passage
from pipeline.classifying.tokens import tokenise
from pipeline.records import Label
from pipeline.training.dataset import Dataset


class Assessment(NamedTuple):
    scores: tuple[float, ...]  # in the order of LABELS
    domain: str

    @property
    def label(self) -> Label:
        normal, offensive, hate = self.scores
        return "normal" if normal >= 0.5 else "hate" if hate > offensive else "offensive"


class _Opinions(NamedTuple):
    members: list[np.ndarray]  # each member's log probabilities of the labels
    domains: np.ndarray


@dataclass
class Model:
    plan: Plan
    domains: list[str]
    ngrams: Ngrams
    compact: Tad
    encoded: Tad | None
    compact_blend: Blend = field(default_factory=lambda: Blend.even(2))
    encoded_blend: Blend = field(default_factory=lambda: Blend.even(3))
    rehearsal: list[Example] = field(default_factory=list)
    history: list[str] = field(default_factory=list)  # a sentence for each training and adaptation
    version: str = ""

    @property
    def networks(self) -> dict[str, Tad]:
        return {"compact": self.compact} | ({"encoded": self.encoded} if self.encoded else {})

    def _compact_opinions(self, passages: Sequence[Passage]) -> _Opinions:
        embedding = cast(CompactEmbedding, self.compact.embedding)
        tokenised = [(passage, tokenise(passage.text)) for passage in passages]
        labels, domains = self.compact.predict([embedding.row_of(*each) for each in tokenised])
        return _Opinions([self.ngrams.predict([features_of(*each) for each in tokenised]), labels], domains)

    def _unsure(self, scores: np.ndarray) -> np.ndarray:
        low, high = self.plan.unsure
        toxicity = 1 - scores[:, 0]
        return np.flatnonzero((low <= toxicity) & (toxicity <= high) & (self.encoded is not None))

    def _all_opinions(self, passages: Sequence[Passage], compact: _Opinions, unsure: np.ndarray) -> _Opinions:
        assert self.encoded
        labels, domains = self.encoded.predict(
            [self.encoded.embedding.row(passages[each]) for each in unsure]
        )
        return _Opinions(
            [*(member[unsure] for member in compact.members), labels], compact.domains[unsure] + domains
        )

    def assess(self, passages: Sequence[Passage]) -> list[Assessment]:
        opinions = self._compact_opinions(passages)
        scores, domains = self.compact_blend.scores(opinions.members), opinions.domains
        if len(unsure := self._unsure(scores)):
            members, domains[unsure] = self._all_opinions(passages, opinions, unsure)
            scores[unsure] = self.encoded_blend.scores(members)
        return [
            Assessment(tuple(row), self.domains[domain])
            for row, domain in zip(scores.tolist(), domains.argmax(1), strict=True)
        ]

    def calibrate(self, dataset: Dataset) -> None:
        """Refit the blends on rows that no member has learned from."""
        if not len(dataset):
            return
        opinions = self._compact_opinions(dataset.passages)
        self.compact_blend = self.compact_blend.refitted(opinions.members, dataset.shares, dataset.weights)
        if len(unsure := self._unsure(self.compact_blend.scores(opinions.members))):
            members = self._all_opinions(dataset.passages, opinions, unsure).members
            self.encoded_blend = self.encoded_blend.refitted(
                members, dataset.shares[unsure], dataset.weights[unsure]
            )

    @torch.inference_mode()
    def attention(self, passage: Passage) -> list[tuple[int, int, float]]:
        """Each token's share of the attention, in the last network that reads this passage."""
        unsure = self._unsure(self.compact_blend.scores(self._compact_opinions([passage]).members))
        network = self.encoded if self.encoded and len(unsure) else self.compact
        row = network.embedding.row(passage)
        weights = network([row]).attention[0].tolist()
        return [
            (start, end, weight)
            for (start, end), weight in zip(row.offsets.tolist(), weights, strict=True)
            if start < end
        ]
