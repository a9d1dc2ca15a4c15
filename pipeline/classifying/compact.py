"""An embedding layer that needs no encoder: a vector for each token's form, plus one for its sound."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from pipeline.classifying.inputs import NetworkInput, stack
from pipeline.classifying.network import Embedding
from pipeline.classifying.passages import Passage
from pipeline.classifying.readers import UNKNOWN, Vocabulary
from pipeline.classifying.tokens import TokenBatch, tokenise

MAX_VOCABULARY = 24_000
FORM_DROPOUT = 0.1  # makes the network learn from sounds too


def vocabulary_of(passages: Iterable[Passage], extra: Sequence[str] = ()) -> list[str]:
    """The forms and sounds that recur, commonest first, and then as many of `extra` as fit."""
    counts: Counter[str] = Counter()
    for passage in passages:
        tokens = tokenise(passage.text)
        counts.update(dict.fromkeys(tokens.forms + tokens.sounds, 1))
    common = [token for token, count in counts.most_common() if count >= 3]
    return list(dict.fromkeys(["", *common, *extra]))[:MAX_VOCABULARY]


class CompactEmbedding(Embedding):
    def __init__(self, vocabulary: Sequence[str], width: int) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self._reader = Vocabulary(vocabulary)
        self.vectors = nn.Parameter(torch.randn(len(vocabulary), width) * 0.05)

    def extend(self, tokens: Sequence[str]) -> None:
        """New tokens start from the unknown token's vector, so no output changes until they are trained."""
        new = [token for token in tokens if token not in self._reader.ids]
        self.vocabulary = [*self.vocabulary, *new]
        self._reader = Vocabulary(self.vocabulary)
        old = self.vectors.detach()
        self.vectors = nn.Parameter(torch.cat([old, old[UNKNOWN].expand(len(new), -1)]))

    def row(self, passage: Passage) -> NetworkInput:
        return self._reader.row(passage)

    def rows_of(self, batch: TokenBatch) -> list[NetworkInput]:
        return self._reader.rows_of(batch)

    def forward(self, rows: Sequence[NetworkInput]) -> Tensor:
        ids = stack([row.ids for row in rows], self.vectors.device)
        if self.training:
            ids[..., 0] *= torch.rand(ids.shape[:2], device=ids.device) > FORM_DROPOUT
        return self.vectors.index_select(0, ids.flatten()).unflatten(0, ids.shape).sum(2)
