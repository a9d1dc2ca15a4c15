"""Slang is built from the pieces of older slang, as in 舔狗, 赌狗 and libtard. The lexicon shows which."""

import math
from collections import Counter
from collections.abc import Iterable

from pipeline.text.tables import shipped_tables
from pipeline.training.discovery.tokens import is_latin

LONGEST_CHINESE = 3  # a longer entry is a phrase, and mostly of plain words
SHORTEST_ENGLISH = 3
RUN = 4  # letters
WHOLE_WORD = 2  # a listed word at either end counts as so many shared runs


def _runs(word: str) -> set[str]:
    return {word[at : at + RUN] for at in range(len(word) - RUN + 1)}


class Stems:
    def __init__(self, abusive: Iterable[str]) -> None:
        words = [word for word in abusive if " " not in word]
        self._english = tuple(word for word in words if is_latin(word) and len(word) >= SHORTEST_ENGLISH)
        self._runs = Counter(run for word in self._english for run in _runs(word))
        chinese = (word for word in words if not is_latin(word) and len(word) <= LONGEST_CHINESE)
        uses = Counter(character for word in chinese for character in set(word))
        frequency, total = shipped_tables().trigrams.log_frequency, uses.total()
        self._characters = {
            character: math.log((count + 1) / (total * math.exp(frequency[ord(character)]) + 1))
            for character, count in uses.items()
        }

    def strength(self, surface: str) -> float:
        """The log of how typical of abusive words its most typical piece is, or 0."""
        if not is_latin(surface):
            return max(0, *(self._characters.get(character, 0) for character in surface))
        is_compound = surface.startswith(self._english) or surface.endswith(self._english)
        return math.log1p(max([WHOLE_WORD * is_compound, *map(self._runs.__getitem__, _runs(surface))]))
