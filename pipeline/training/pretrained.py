"""Starting a compact model from an encoder's word vectors, so that it knows words its data lacks."""

from functools import cached_property

import torch

from pipeline.classifying.compact import CompactEmbedding
from pipeline.classifying.passages import normalise
from pipeline.classifying.tokens import TOKEN
from pipeline.runtime.hub import load_pretrained
from pipeline.text.language import language_of

SPREAD = 0.4


class WordVectors:
    def __init__(self, encoder: str) -> None:
        from transformers import AutoTokenizer

        self._encoder = encoder
        self._tokenizer = load_pretrained(AutoTokenizer, encoder)

    @cached_property
    def _table(self) -> torch.Tensor:
        from transformers import AutoModel

        return load_pretrained(AutoModel, self._encoder).get_input_embeddings().weight.detach().float()

    def words(self, language: str) -> list[str]:
        """The encoder's whole words in that language, in its own order, which is commonest first."""
        decoded = self._tokenizer.batch_decode([[number] for number in range(len(self._tokenizer))])
        words = (normalise(word.strip()) for word in decoded)
        return [word for word in words if TOKEN.fullmatch(word) and language_of(word) == language]

    @torch.no_grad()
    def start(self, embedding: CompactEmbedding) -> None:
        """Give each form the principal components of its word pieces' mean vector."""
        pieces = self._tokenizer(list(embedding.vocabulary), add_special_tokens=False)["input_ids"]
        known = [
            number
            for number, (token, ids) in enumerate(zip(embedding.vocabulary, pieces, strict=True))
            if ids and TOKEN.fullmatch(token) and self._tokenizer.unk_token_id not in ids
        ]
        if len(known) < 2:
            return
        vectors = torch.stack([self._table[pieces[number]].mean(0) for number in known])
        vectors -= vectors.mean(0)
        axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -embedding.vectors.shape[1] :]
        reduced = torch.nn.functional.normalize(vectors @ axes, dim=1)
        embedding.vectors[known, : reduced.shape[1]] = reduced / reduced.std() * SPREAD
