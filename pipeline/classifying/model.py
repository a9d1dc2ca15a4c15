"""One language's classifier: compact members read every passage, and the encoder those they are unsure of."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np
import torch
from scipy.special import expit

from pipeline.classifying.assessment import Assessment
from pipeline.classifying.blend import Blend
from pipeline.classifying.compact import CompactEmbedding
from pipeline.classifying.examples import Example
from pipeline.classifying.network import Tad
from pipeline.classifying.ngrams import Ngrams, features_of
from pipeline.classifying.options import Plan
from pipeline.classifying.passages import Passage
from pipeline.classifying.questions import FIRST_HARM, HATE, TOXIC, Heads
from pipeline.classifying.tokens import tokenise


class Opinions(NamedTuple):
    members: list[np.ndarray]  # each member's answers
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
    def heads(self) -> Heads:
        return self.compact.heads

    @property
    def networks(self) -> dict[str, Tad]:
        return {"compact": self.compact} | ({"encoded": self.encoded} if self.encoded else {})

    def compact_opinions(self, passages: Sequence[Passage]) -> Opinions:
        embedding = cast(CompactEmbedding, self.compact.embedding)
        tokenised = [(passage, tokenise(passage.text)) for passage in passages]
        answers, domains = self.compact.predict([embedding.row_of(*each) for each in tokenised])
        return Opinions([self.ngrams.predict([features_of(*each) for each in tokenised]), answers], domains)

    def unsure(self, compact: Opinions) -> np.ndarray:
        """The numbers of the passages that the encoder is asked about."""
        low, high = self.plan.unsure
        toxicity = expit(self.compact_blend.answers(compact.members)[:, TOXIC])
        return np.flatnonzero((low <= toxicity) & (toxicity <= high) & (self.encoded is not None))

    def all_opinions(self, passages: Sequence[Passage], compact: Opinions, unsure: np.ndarray) -> Opinions:
        assert self.encoded
        rows = [self.encoded.embedding.row(passages[each]) for each in unsure]
        answers, domains = self.encoded.predict(rows)
        return Opinions(
            [*(member[unsure] for member in compact.members), answers], compact.domains[unsure] + domains
        )

    def assess(self, passages: Sequence[Passage]) -> list[Assessment]:
        opinions = self.compact_opinions(passages)
        answers, domains = self.compact_blend.answers(opinions.members), opinions.domains
        if len(unsure := self.unsure(opinions)):
            members, domains[unsure] = self.all_opinions(passages, opinions, unsure)
            answers[unsure] = self.encoded_blend.answers(members)
        return [
            _assessment(chances, self.domains[domain])
            for chances, domain in zip(expit(answers).tolist(), domains.argmax(1), strict=True)
        ]

    @torch.inference_mode()
    def attention(self, passage: Passage) -> list[tuple[int, int, float]]:
        """Each token's share of the attention, in the last network that reads this passage."""
        unsure = self.unsure(self.compact_opinions([passage]))
        network = self.encoded if self.encoded and len(unsure) else self.compact
        row = network.embedding.row(passage)
        weights = network([row]).attention[0].tolist()
        return [
            (start, end, weight)
            for (start, end), weight in zip(row.offsets.tolist(), weights, strict=True)
            if start < end
        ]


def _assessment(chances: list[float], domain: str) -> Assessment:
    toxic, hate = chances[TOXIC], chances[HATE]
    harms = tuple(toxic * harm for harm in chances[FIRST_HARM:])
    return Assessment((1 - toxic, toxic * (1 - hate), toxic * hate), domain, harms or None)
