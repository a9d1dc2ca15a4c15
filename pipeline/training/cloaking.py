"""Disguising words on purpose, for training and for measuring."""

import math
import random
from functools import cache

from opencc import OpenCC

from lexicons.lexicon import Entry
from pipeline.text.cloaks import EVERY, emojis, spellings
from pipeline.text.sounds import dialect_forms, readings
from pipeline.text.tables import shipped_tables
from pipeline.text.words import segments

CHINESE_KINDS = (
    "homophone", "pinyin", "initials", "read_aloud", "emoji", "split", "lookalike", "swap", "noise", "repeat",
    "traditional",
)  # fmt: skip
ENGLISH_KINDS = ("leetspeak", "swap", "omission", "noise", "repeat", "styled")
KINDS = tuple(dict.fromkeys(CHINESE_KINDS + ENGLISH_KINDS))
NOISE = [*" " * 8, *"...**--_/~·|#@￥&+。，、0127", "\u200b", "--", "..", "😂", "x"]


@cache
def _traditional() -> OpenCC:
    return OpenCC("s2t")


def _appeal(disguise: str, character: str, kind: str) -> float:
    """People reach for characters that are common and close in sound."""
    if kind == "emoji":
        return (10 if emojis.is_named(disguise[0], character) else 1) / len(disguise) ** 3
    if kind not in ("homophone", "lookalike"):
        return 1 if disguise.isascii() or kind != "leetspeak" else 0.2
    log_frequency = shipped_tables().trigrams.log_frequency[ord(disguise)]
    weight = math.exp(0.9 * log_frequency) if log_frequency > -15.9 else 5e-8
    if kind == "lookalike":
        return math.sqrt(weight)
    written, meant = readings(disguise)[0], readings(character)[0]
    return weight * (1 if written == meant else 0.25 if written in dialect_forms(meant) else 0.012)


@cache
def _choices(character: str, kind: str) -> tuple[list[str], list[float]]:
    disguises = sorted(set(EVERY.of_character[kind](character)) - {character})
    return disguises, [_appeal(disguise, character, kind) for disguise in disguises]


def disguise(word: str, kind: str, rng: random.Random) -> str:
    """The word under one kind of cloak, or the word itself if that kind cannot hide it."""
    if kind in EVERY.of_character:
        rate = rng.choice((0.3, 0.5) if word.isascii() else (0.0, 1.0, 1.0, 1.0))
        choices = [_choices(character, kind) for character in word]
        places = [at for at, (disguises, _) in enumerate(choices) if disguises]
        changed = {at for at in places if rng.random() < rate} or set(rng.sample(places, min(1, len(places))))
        written = [rng.choices(*choices[at])[0] if at in changed else kept for at, kept in enumerate(word)]
        return (rng.choice(("", " ")) if kind == "pinyin" and len(changed) == len(word) else "").join(written)
    if kind in ("swap", "omission"):
        respell = spellings.swapped if kind == "swap" else spellings.letter_dropped
        return rng.choice(sorted(respell(Entry(word))) or [word])
    if kind == "traditional":
        return _traditional().convert(word)
    if kind == "styled":
        first = ord(rng.choice("ａ𝐚𝗮ⓐ"))
        return "".join(chr(first + ord(each) - ord("a")) if "a" <= each <= "z" else each for each in word)
    at = rng.randrange(1, len(word)) if len(word) > 1 else 0
    if kind == "repeat":
        return word[:at] + word[at - 1 : at] * rng.randint(1, 3) + word[at:]
    return rng.choice(NOISE).join(word if rng.random() < 0.5 or not at else (word[:at], word[at:]))


def cloak_words(text: str, rng: random.Random, kind: str, share: float) -> str:
    """The text with about `share` of its words disguised, whatever they mean."""
    return "".join(
        disguise(word, kind, rng) if word.isalpha() and rng.random() < share else word
        for word in segments(text)
    )
