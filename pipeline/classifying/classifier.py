"""One language's classifier: compact members read every passage, and the encoder those they are unsure of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from pipeline.classifying.assessment import Assessment
from pipeline.classifying.blend import Blend
from pipeline.classifying.examples import Example
from pipeline.classifying.inputs import NetworkInput
from pipeline.classifying.ngrams import GramBatch, NgramTable
from pipeline.classifying.options import Plan
from pipeline.classifying.passages import Passage
from pipeline.classifying.questions import FIRST_HARM, HATE, TOXIC, Heads


class Network(Protocol):
    """A Tad network, in torch or on ONNX Runtime."""

    heads: Heads

    @property
    def embedding(self) -> Any: ...

    def predict(self, rows: Sequence[NetworkInput]) -> tuple[np.ndarray, np.ndarray]:
        """The answers to the questions, and the domains' log probabilities."""

    def attention(self, row: NetworkInput) -> list[float]:
        """Each token's share of the attention."""


SomeNetwork = TypeVar("SomeNetwork", bound=Network)
SomeNgrams = TypeVar("SomeNgrams", bound=NgramTable)


class Opinions(NamedTuple):
    members: list[np.ndarray]  # each member's answers
    domains: np.ndarray


@dataclass
class Screening:
    """What the compact members make of some passages. `Classifier.settle` adds the encoder's word."""

    passages: Sequence[Passage]
    opinions: Opinions
    assessments: list[Assessment]
    unsure: list[int]  # the numbers of those that still wait for the encoder


def _chances(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-log_odds, 700)))


@dataclass
class Classifier(Generic[SomeNgrams, SomeNetwork]):
    plan: Plan
    domains: list[str]
    ngrams: SomeNgrams
    compact: SomeNetwork
    encoded: SomeNetwork | None
    compact_blend: Blend = field(default_factory=lambda: Blend.even(2))
    encoded_blend: Blend = field(default_factory=lambda: Blend.even(3))
    rehearsal: list[Example] = field(default_factory=list)
    history: list[str] = field(default_factory=list)  # a sentence for each training and adaptation
    version: str = ""

    @property
    def heads(self) -> Heads:
        return self.compact.heads

    @property
    def networks(self) -> dict[str, SomeNetwork]:
        return {"compact": self.compact} | ({"encoded": self.encoded} if self.encoded else {})

    def _compact_opinions(self, batch: GramBatch) -> Opinions:
        answers, domains = self.compact.predict(self.compact.embedding.rows_of(batch))
        return Opinions([self.ngrams.predict_batch(batch), answers], domains)

    def compact_opinions(self, passages: Sequence[Passage]) -> Opinions:
        return self._compact_opinions(GramBatch(passages))

    def unsure(self, compact: Opinions, least: float = 0.0) -> np.ndarray:
        """The numbers of the passages that the encoder is asked about."""
        if not self.encoded:
            return np.zeros(0, int)
        low, high = self.plan.unsure
        toxicity = _chances(self.compact_blend.answers(compact.members)[:, TOXIC])
        return np.flatnonzero((max(low, least) <= toxicity) & (toxicity <= high))

    def all_opinions(self, passages: Sequence[Passage], compact: Opinions, unsure: np.ndarray) -> Opinions:
        assert self.encoded
        rows = [self.encoded.embedding.row(passages[each]) for each in unsure]
        answers, domains = self.encoded.predict(rows)
        return Opinions(
            [*(member[unsure] for member in compact.members), answers], compact.domains[unsure] + domains
        )

    def _assessments(self, blend: Blend, opinions: Opinions) -> list[Assessment]:
        chances, domains = _chances(blend.answers(opinions.members)), opinions.domains.argmax(1)
        return [
            _assessment(each, self.domains[domain])
            for each, domain in zip(chances.tolist(), domains.tolist(), strict=True)
        ]

    def screen(self, batch: GramBatch, least: float = 0.0) -> Screening:
        """The encoder is spared the passages whose compact toxicity is under `least`."""
        opinions = self._compact_opinions(batch)
        assessments = self._assessments(self.compact_blend, opinions)
        return Screening(batch.passages, opinions, assessments, self.unsure(opinions, least).tolist())

    def settle(self, *screenings: Screening) -> None:
        """Assess anew all their unsure passages, which the encoder reads together."""
        if not (waiting := [(each, row) for each in screenings for row in each.unsure]):
            return
        members = np.array([[member[row] for member in each.opinions.members] for each, row in waiting])
        domains = np.array([each.opinions.domains[row] for each, row in waiting])
        passages = [each.passages[row] for each, row in waiting]
        compact = Opinions(list(members.swapaxes(0, 1)), domains)
        opinions = self.all_opinions(passages, compact, np.arange(len(waiting)))
        for (each, row), found in zip(waiting, self._assessments(self.encoded_blend, opinions), strict=True):
            each.assessments[row] = found
        for each in screenings:
            each.unsure = []

    def assess(self, passages: Sequence[Passage], least: float = 0.0) -> list[Assessment]:
        self.settle(screening := self.screen(GramBatch(passages), least))
        return screening.assessments

    def attention(self, passage: Passage) -> list[tuple[int, int, float]]:
        """Each token's share of the attention, in the last network that reads this passage."""
        unsure = self.unsure(self.compact_opinions([passage]))
        network = self.encoded if self.encoded and len(unsure) else self.compact
        row = network.embedding.row(passage)
        return [
            (start, end, weight)
            for (start, end), weight in zip(row.offsets.tolist(), network.attention(row), strict=True)
            if start < end
        ]


def _assessment(chances: list[float], domain: str) -> Assessment:
    toxic, hate = chances[TOXIC], chances[HATE]
    harms = tuple([toxic * harm for harm in chances[FIRST_HARM:]])
    return Assessment((1 - toxic, toxic * (1 - hate), toxic * hate), domain, harms or None)
