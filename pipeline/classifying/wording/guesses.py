"""What each odd piece of a text might stand for, and how much a guess must gain to be taken."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from pipeline.text.cloaks import EVERY
from pipeline.text.sounds import readings
from pipeline.text.syllables import syllable_ends
from pipeline.text.trigrams import EDGE, Trigrams
from pipeline.text.words import is_english

COMMON_CHARACTERS = 3500
MOST_GUESSES = 40  # for one piece, commonest first
LONGEST_SLANG = 3  # letters. The classifier knows initials such as nt and byd better as they are written
SURPRISING = -7.5  # a character's log probability
GARBLED = -25.0  # the log probability of three characters in a row
COSTS = {
    "split": 0.0,
    "pinyin": -3.5,
    "emoji": -1.0,
    "initials": 0.0,
    "lookalike": 1.5,
    "homophone": 2.5,
}  # nats

_LETTERS = regex.compile(r"(?<![a-z0-9])[a-z]{1,24}(?![a-z0-9])")
_MOOD = regex.compile(
    r"(.)(?:\1|(?<=\1\1)|(?<=\w.)\ufe0f?(?:[\p{P}\s]|$))"
)  # a sign in a row, or closing a clause


class Guess(NamedTuple):
    end: int
    meant: str
    cost: float | None  # none for the piece as it is written


class Guesser:
    def __init__(self, trigrams: Trigrams) -> None:
        self._trigrams = trigrams
        by_frequency = map(chr, np.argsort(-trigrams.log_frequency, kind="stable")[:COMMON_CHARACTERS])
        self._rank = {each: rank for rank, each in enumerate(filter(readings, by_frequency))}
        self._meanings: dict[str, dict[str, list[str]]] = {}
        for kind in COSTS.keys() - {"homophone"}:
            meanings = defaultdict(list)
            for character in self._rank:
                for disguise in EVERY.of_character[kind](character):
                    meanings[disguise].append(character)
            self._meanings[kind] = {disguise: found[:MOST_GUESSES] for disguise, found in meanings.items()}
        self._pictures = self._meanings["split"].keys() | self._meanings["emoji"].keys()
        self._homophones = lru_cache(8192)(self._find_homophones)

    def _find_homophones(self, character: str) -> list[str]:
        common = self._rank.keys() & EVERY.of_character["homophone"](character)
        return sorted(common, key=self._rank.__getitem__)[:MOST_GUESSES]

    def _read(self, text: str, start: int, end: int, kind: str) -> list[Guess]:
        # Pinyin's syllables may be spaced, where characters are not.
        after = end + (kind == "pinyin" and text[end : end + 1] == " ")
        return [Guess(after, meant, COSTS[kind]) for meant in self._meanings[kind].get(text[start:end], ())]

    def guesses(self, text: str, is_pinyin: bool) -> Iterator[tuple[int, list[Guess]]]:
        """Places in folded text, each with guesses at a piece that begins there."""
        log_probs = self._trigrams.score([EDGE * 2 + text + EDGE]).log_probs[2:]
        # One surprise is everyday language. Other characters are tried only where several come together.
        garbled = np.convolve(np.convolve(log_probs, np.ones(3)) < GARBLED, np.ones(3))[2:]
        for at in np.flatnonzero(np.minimum(log_probs[:-1], log_probs[1:]) < SURPRISING).tolist():
            character, found = text[at], []
            if character.isascii():
                continue
            if garbled[at] or (readings(character) and character not in self._rank):
                found += [Guess(at + 1, meant, COSTS["homophone"]) for meant in self._homophones(character)]
                found += self._read(text, at, at + 1, "lookalike")
            is_mood = bool(_MOOD.match(text, at))
            for end in range(at + 1, min(at + 4, len(text)) + 1):
                if text[at:end] not in self._pictures:
                    continue
                found += self._read(text, at, end, "split")
                found += self._read(text, at, end, "emoji") if not is_mood else ()
            yield at, found
        for run in _LETTERS.finditer(text):
            yield from self._spelt(text, *run.span(), is_pinyin)

    def _spelt(self, text: str, first: int, last: int, is_pinyin: bool) -> Iterator[tuple[int, list[Guess]]]:
        letters = text[first:last]
        if (
            not is_pinyin
            and len(letters) > 3
            and is_english(letters)
            and letters not in self._meanings["pinyin"]
        ):
            return
        ends = syllable_ends(letters)
        if 0 in ends and len(letters) > 1:
            for start, found in sorted(ends.items())[:-1]:
                pieces = (self._read(text, first + start, first + end, "pinyin") for end in found)
                yield first + start, [guess for guesses in pieces for guess in guesses]
        elif len(letters) > LONGEST_SLANG and not is_english(letters):
            yield from ((at, self._read(text, at, at + 1, "initials")) for at in range(first, last))
