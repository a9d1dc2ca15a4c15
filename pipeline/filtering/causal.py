"""C2TU-LLM (§3.4.2): scoring whole sentences with a causal model."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.cache_utils import DynamicCache, DynamicLayer

from pipeline.filtering.scorer import Swap, within
from pipeline.runtime.batches import TokenBatcher, padded
from pipeline.runtime.devices import precision, precision_name
from pipeline.runtime.hub import load_pretrained, model_version

TOKENS_A_CHARACTER = 4  # at worst, under a byte-level tokenizer


class CausalScorer:
    def __init__(self, name: str, device: torch.device) -> None:
        self._tokenizer = tokenizer = load_pretrained(AutoTokenizer, name)
        self._model = load_pretrained(AutoModelForCausalLM, name, dtype=precision(device)).eval().to(device)
        self._device = device
        first_tokens = (tokenizer.bos_token_id, tokenizer.cls_token_id, tokenizer.eos_token_id)
        self._first = next(token for token in first_tokens if token is not None)
        self._room = (getattr(self._model.config, "max_position_embeddings", 4096) - 1) // TOKENS_A_CHARACTER
        # Each token has a whole vocabulary of logits, so batches are small.
        budget = 8192 if device.type == "cuda" else 256
        self._batcher = TokenBatcher(budget, padding=budget)
        self.version = model_version(name, precision_name(device))
        self.tokens_read = 0
        self._shares_prefixes = self._has_plain_cache()

    def _padded(self, rows: list[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        ids, mask = (torch.from_numpy(each).to(self._device) for each in padded(rows))
        return ids, mask

    @torch.no_grad()
    def _has_plain_cache(self) -> bool:
        """A mask can hide part of a sentence only if every layer keeps a key and a value a token."""
        try:
            output = self._model(input_ids=self._padded([[self._first] * 2])[0], use_cache=True)
        except (ValueError, NotImplementedError):
            return False
        cache: Any = getattr(output, "past_key_values", None)
        return type(cache) is DynamicCache and all(type(layer) is DynamicLayer for layer in cache.layers)

    def prob_diff(self, swaps: Sequence[Swap]) -> list[float]:
        """Equation 5: log P(sentence) - log P(the sentence with the word in it)."""
        pairs = [
            (before + surface + after, before + word + after)
            for before, surface, word, after in (within(swap, self._room) for swap in swaps)
        ]
        variants: dict[str, dict[str, None]] = defaultdict(dict)
        for sentence, variant in pairs:
            variants[sentence][variant] = None
        diffs = {sentence: self._compare(sentence, list(others)) for sentence, others in variants.items()}
        return [diffs[sentence][variant] for sentence, variant in pairs]

    quick_prob_diff = prob_diff

    @torch.no_grad()
    def _compare(self, sentence: str, variants: list[str]) -> dict[str, float]:
        """Read the sentence once, and each variant only from the token where it first differs.

        Variants are tokenised whole, since a token may straddle the edge of the replaced word.
        """
        encoded = self._tokenizer([sentence, *variants], add_special_tokens=False, split_special_tokens=True)
        tokens, *rows = ([self._first, *row] for row in encoded["input_ids"])
        if not self._shares_prefixes:
            own, *others = self._whole([tokens, *rows])
            return {variant: own - other for variant, other in zip(variants, others, strict=True)}
        ids, mask = self._padded([tokens])
        output = self._model(input_ids=ids, use_cache=True)
        log_probs = _next_token_log_probs(output.logits, ids, mask)[0]
        # The last shared token is read again, for its prediction of the first one that differs.
        shared = [_shared_length(tokens, row) - 1 for row in rows]
        tails = [row[skip:] for row, skip in zip(rows, shared, strict=True)]
        self.tokens_read += len(tokens) + sum(map(len, tails))

        def forward(batch: list[int]) -> list[float]:
            cache = copy.deepcopy(output.past_key_values)
            return self._continue(
                cache, len(tokens), [shared[at] for at in batch], [tails[at] for at in batch]
            )

        return {
            variants[at]: log_probs[shared[at] :].sum().item() - log_prob
            for batch, found in self._batcher.run([len(row) for row in rows], forward)
            for at, log_prob in zip(batch, found, strict=True)
        }

    def _whole(self, rows: list[list[int]]) -> list[float]:
        """Each row's log probability. No token sees the padding, which comes after it."""

        def forward(batch: list[int]) -> list[float]:
            ids, mask = self._padded([rows[at] for at in batch])
            logits = self._model(input_ids=ids, use_cache=False).logits
            return _next_token_log_probs(logits, ids, mask).sum(1).tolist()

        self.tokens_read += sum(map(len, rows))
        done = self._batcher.run([len(row) for row in rows], forward)
        found = {at: each for batch, log_probs in done for at, each in zip(batch, log_probs, strict=True)}
        return [found[at] for at in range(len(rows))]

    def _continue(self, cache: Any, cached: int, shared: list[int], tails: list[list[int]]) -> list[float]:
        """The log probability of each tail, which sees only its own share of the cached sentence."""
        cache.batch_repeat_interleave(len(tails))
        ids, mask = self._padded(tails)
        starts = torch.tensor(shared, device=self._device)[:, None]
        visible = torch.cat([torch.arange(cached, device=self._device) < starts, mask], dim=1)
        positions = (starts + torch.arange(ids.shape[1], device=self._device)) * mask
        output = self._model(
            input_ids=ids, attention_mask=visible, position_ids=positions, past_key_values=cache
        )
        return _next_token_log_probs(output.logits, ids, mask).sum(1).tolist()


def _shared_length(one: list[int], other: list[int]) -> int:
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _next_token_log_probs(logits: torch.Tensor, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Equation 4's factors, with zeros for padding."""
    log_probs = logits[:, :-1].float().log_softmax(-1).gather(-1, ids[:, 1:, None])[..., 0]
    return log_probs.masked_fill(~mask[:, 1:], 0)
