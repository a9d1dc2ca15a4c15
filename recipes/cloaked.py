"""Copies of Chinese rows, disguised as someone who wants to get past a filter would write them."""

import random
from collections.abc import Iterable
from dataclasses import replace

from pipeline.classifying.examples import Example
from pipeline.text.tables import shipped_tables
from pipeline.text.words import segments
from pipeline.training.cloaking import CHINESE_KINDS, disguise
from recipes.mixing import copies

JUMBLED = "jumbled"  # characters change places across the edges of words
KINDS = (*CHINESE_KINDS, *("homophone",) * 5, *("initials", "lookalike", JUMBLED) * 2, "emoji")
GRAMMAR = -6.0  # the log frequency above which a lone character is seldom worth hiding
HARMLESS_WEIGHT = 1 / 3  # people disguise abuse far oftener than harmless talk


def _is_telling(word: str) -> bool:
    return len(word) > 1 or shipped_tables().trigrams.log_frequency[ord(word)] < GRAMMAR


def _jumbled(text: str, rng: random.Random, share: float) -> str:
    characters = list(text)
    for at in range(0, len(text) - 2, 3):
        if rng.random() < share:
            characters[at : at + 3] = rng.sample(characters[at : at + 3], 3)
    return "".join(characters)


def _cloaked(text: str, rng: random.Random) -> str:
    kind, share = rng.choice(KINDS), rng.uniform(0.15, 0.6)
    if kind == JUMBLED:
        return _jumbled(text, rng, share)
    return "".join(
        disguise(word, kind, rng)
        if word.isalpha() and rng.random() < (share if _is_telling(word) else share / 3)
        else word
        for word in segments(text)
    )


def cloaked_copies(examples: Iterable[Example], salt: str) -> list[Example]:
    return [
        replace(each, weight=each.weight * HARMLESS_WEIGHT) if each.label == "normal" else each
        for each in copies(examples, _cloaked, salt)
    ]
