"""C2TU's two algorithms done literally: the tests' oracle and the benchmarks' baseline."""

from collections.abc import Sequence
from functools import cache

import torch
from pypinyin import Style, pinyin
from transformers import AutoModelForMaskedLM, AutoTokenizer

from pipeline.runtime.hub import load_pretrained

Pair = tuple[int, str]  # where in the text, and which lexicon word


def _confused(one: str, other: str) -> bool:
    initials = (("n", "l"), ("zh", "z"), ("ch", "c"), ("sh", "s"))
    if any(one.startswith(old) and other == new + one[len(old) :] for old, new in initials):
        return True
    return one.endswith("ng") and other == one[:-1]


@cache
def _sounds(character: str) -> list[str]:
    return [
        sound for found in pinyin(character, Style.NORMAL, heteronym=True, errors="ignore") for sound in found
    ]


@cache
def has_edge(one: str, other: str) -> bool:
    """§3.1.1."""
    return one == other or any(
        a == b or _confused(a, b) or _confused(b, a) for a in _sounds(one) for b in _sounds(other)
    )


def toxic_words_matching(text: str, lexicon: Sequence[str]) -> list[Pair]:
    """Algorithm 1."""
    return [
        (start, word)
        for start in range(len(text))
        for word in lexicon
        if start + len(word) <= len(text) and all(map(has_edge, text[start : start + len(word)], word))
    ]


class LiteralBert:
    """One fp32 pass of the whole model for each masked character."""

    def __init__(self, name: str) -> None:
        self.tokenizer = load_pretrained(AutoTokenizer, name)
        self.model = load_pretrained(AutoModelForMaskedLM, name).eval()
        self.tokens_read = 0

    @torch.no_grad()
    def log_probability(self, before: str, word: str, after: str) -> float:
        """Equation 3."""
        left, right = (self.tokenizer.tokenize(side, split_special_tokens=True) for side in (before, after))
        ids = self.tokenizer.convert_tokens_to_ids(["[CLS]", *left, *word, *right, "[SEP]"])
        total = 0.0
        for at in range(1 + len(left), 1 + len(left) + len(word)):
            masked = torch.tensor([[*ids[:at], self.tokenizer.mask_token_id, *ids[at + 1 :]]])
            total += self.model(masked).logits[0, at].log_softmax(-1)[ids[at]].item()
            self.tokens_read += len(ids)
        return total / len(word)

    def prob_diff(self, text: str, pair: Pair) -> float:
        """Equation 1."""
        start, word = pair
        before, surface, after = text[:start], text[start : start + len(word)], text[start + len(word) :]
        return self.log_probability(before, surface, after) - self.log_probability(before, word, after)

    def filter_toxic_words(self, text: str, pairs: list[Pair]) -> str:
        """Algorithm 2."""
        while pairs:
            diffs = [self.prob_diff(text, pair) for pair in pairs]
            if min(diffs) >= 0:
                break
            start, word = pairs.pop(diffs.index(min(diffs)))
            text = text[:start] + word + text[start + len(word) :]
        return text
