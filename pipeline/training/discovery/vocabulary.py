"""The plain words that a disguise may stand for: everyday ones, and the lexicon's."""

import math
from typing import NamedTuple

from lexicons.lexicon import NEUTRAL, Entry, Lexicon
from pipeline.text.folding import fold
from pipeline.text.words import segments
from pipeline.training.discovery.background import listed_frequencies

RAREST = math.log(1e-6)  # the short lists end here, and a lexicon's word counts as no rarer


class Resemblance(NamedTuple):
    word: str
    strength: float  # the log of how much likelier the surface is as this word's disguise than by chance
    cloak: str
    stretches: int = 0  # characters that are only loosely alike


class PlainWords:
    def __init__(self, lexicon: Lexicon) -> None:
        self.entries: dict[str, Entry] = {fold(entry.word): entry for entry in lexicon.entries}
        aliases = {fold(alias) for entry in lexicon.entries for alias in entry.aliases}
        self.known = {*self.entries, *aliases, *map(fold, lexicon.allowed)}
        # One word of a listed phrase is often disguised by itself, as 户口本 is.
        parts = (part for word in self.entries if not word.isascii() for part in segments(word))
        wanted = (part for part in parts if len(part) > 1 and part not in aliases)
        self.frequencies = dict.fromkeys([*self.entries, *wanted], RAREST)
        for language in ("zh", "en"):
            for word, frequency in listed_frequencies(language, "small"):
                is_own = word.isalpha() and word.isascii() == (language == "en")
                if is_own and len(word) > (2 if language == "en" else 1) and word not in aliases:
                    self.frequencies[word] = frequency

    def abusive(self) -> list[str]:
        return list(filter(self.is_abusive, self.entries))

    def is_listed(self, word: str) -> bool:
        return word in self.entries

    def is_abusive(self, word: str) -> bool:
        entry = self.entries.get(word)
        return entry is not None and entry.category != NEUTRAL and not entry.ordinary
