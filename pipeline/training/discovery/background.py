"""How often a surface is expected in ordinary language, and so how new it is here."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import wordfreq

from pipeline.text.trigrams import Trigrams
from pipeline.training.discovery.tokens import is_latin

UNLISTED = math.log(5e-9)  # for a word that is in no list of frequencies
COLLOCATION = math.log(40)  # how much oftener than by chance two English words may meet, and be no news
NO_CONTEXT = "\ue000\ue000"  # unknown to the trigram model, which then starts from single characters


class Standing(NamedTuple):
    """A surface's place in ordinary language, in logs."""

    novelty: float  # how many times commoner than expected it is here
    frequency: float  # as a word in its own right
    chance: float  # as a run of characters


def _bands(language: str, size: str) -> Iterator[tuple[list[str], float]]:
    for centibels, words in enumerate(wordfreq.read_cBpack(wordfreq.available_languages(size)[language])):
        yield words, -centibels / 100 * math.log(10)


def listed_frequencies(language: str, size: str) -> Iterator[tuple[str, float]]:
    """Words with the log of their share of all words, commonest first."""
    return ((word, frequency) for words, frequency in _bands(language, size) for word in words)


def log_probabilities(texts: Sequence[str], trigrams: Trigrams) -> np.ndarray:
    """Of each text under the trigram model. Its first two characters are only context."""
    if not texts:
        return np.zeros(0)
    totals = np.concatenate([[0], trigrams.score(texts).log_probs.cumsum()])
    lengths = np.array([len(text) for text in texts])
    ends = lengths.cumsum()
    return totals[ends] - totals[ends - lengths + 2]


def by_chance(surfaces: Sequence[str], trigrams: Trigrams) -> list[float]:
    """The log probability that each begins at any one place in ordinary text."""
    # The model's lowest order counts a character's contexts, and not its uses, so the first is looked up.
    rest = log_probabilities([NO_CONTEXT[0] + surface for surface in surfaces], trigrams)
    return (rest + trigrams.log_frequency[[ord(surface[0]) for surface in surfaces]]).tolist()


def _parts(surface: str) -> list[str]:
    return surface.replace("’", "'").replace("-", " ").split()


class Background:
    """The long lists of frequencies are large, so only the entries for `surfaces` are kept."""

    def __init__(self, surfaces: Collection[str], trigrams: Trigrams) -> None:
        self._trigrams = trigrams
        wanted = {part for surface in surfaces for part in _parts(surface)}
        self._frequencies: dict[str, float] = {}
        for language in ("zh", "en"):
            for words, frequency in _bands(language, "large"):
                for word in wanted.intersection(words):
                    self._frequencies[word] = max(frequency, self._frequencies.get(word, UNLISTED))

    def frequency(self, surface: str) -> float:
        """As a word in its own right."""
        parts = _parts(surface)
        together = sum(self._frequencies.get(part, UNLISTED) for part in parts)
        return max(together + COLLOCATION * (len(parts) - 1), UNLISTED)

    def standings(self, counts: Mapping[str, int], words: int) -> Iterator[tuple[str, Standing]]:
        """Of surfaces that were counted among so many `words`."""
        surfaces = list(counts)
        for start in range(0, len(surfaces), 10_000):
            some = surfaces[start : start + 10_000]
            for surface, chance in zip(some, by_chance(some, self._trigrams), strict=True):
                frequency = self.frequency(surface)
                expected = max(frequency, UNLISTED if is_latin(surface) else chance)
                yield surface, Standing(math.log(counts[surface] / words) - expected, frequency, chance)
