"""The features that need no context: how a surface differs from its word, and how common each is."""

import math
import re
from functools import cache
from string import ascii_lowercase

from pipeline.text.cloaks.emojis import is_named
from pipeline.text.folding import fold
from pipeline.text.sounds import characters_read, dialect_forms, readings
from pipeline.text.trigrams import UNSEEN, Trigrams
from pipeline.text.vocabulary import word_frequency
from pipeline.text.words import in_dictionary, is_english

TRICKS = (
    "homophone", "pinyin", "initials", "read_aloud", "emoji", "split", "lookalike", "leetspeak", "alias",
    "swap", "omission", "noise", "repeat", "styled",
)  # fmt: skip
SOUND_CHANGES = ("same_sound", "other_reading", "dialect", "far_sound")
LONGEST_TYPO = 12  # letters; a longer word has no near neighbours

_CLAUSE_BREAK = re.compile(r"[，。！？；：、,!?;:\n“”（）()《》【】\[\]…]")
_LATIN_RUN = re.compile("[a-z]+")


def _sound_change(written: str, meant: str) -> str:
    old, new = readings(written), readings(meant)
    if old[0] == new[0]:
        return "same_sound"
    if set(old[:2]) & set(new[:2]):
        return "other_reading"
    return "dialect" if old[0] in dialect_forms(new[0]) else "far_sound"


def _rival_frequency(surface: str, word: str) -> float:
    """The frequency of the commonest other English word of which the surface may be a typo."""
    if not (word.isascii() and _LATIN_RUN.fullmatch(surface)) or len(surface) > LONGEST_TYPO:
        return 0
    rivals = {re.sub(r"(.)\1+", r"\1", surface)}
    for at in range(len(surface) + 1):
        left, right = surface[:at], surface[at:]
        rivals.update(left + letter + right for letter in ascii_lowercase)
        rivals.update((left + right[1:], left + right[1:2] + right[:1] + right[2:]))
    return max(word_frequency(rival, "en") for rival in rivals - {surface, word})


def _shape(written: str, surface: str, word: str) -> dict[str, float]:
    return {
        "english": word.isascii(),
        "one_character": len(word) == 1,
        "word_length": min(len(word), 8),
        "surface_length": min(len(surface), 12),
        "kept_share": sum(character in surface for character in word) / len(word),
        "keeps_first": surface[0] == word[0],
        "keeps_last": surface[-1] == word[-1],
        "capitalised": written.istitle(),
        "in_capitals": written.isupper(),
        "only_letters": surface.isalpha(),
        "only_latin": surface.isascii(),
        "digit_share": sum(map(str.isdigit, surface)) / len(surface),
        "crosses_clause": bool(_CLAUSE_BREAK.search(surface)),
        "crosses_space": surface.count(" ") > word.count(" "),
    }


def _familiarity(surface: str, word: str) -> dict[str, float]:
    return {
        "surface_in_dictionary": len(surface) > 1 and not surface.isascii() and in_dictionary(surface),
        "word_in_dictionary": len(word) > 1 and not word.isascii() and in_dictionary(word),
        "surface_is_english": any(len(run) > 2 and is_english(run) for run in _LATIN_RUN.findall(surface)),
        "surface_frequency": word_frequency(surface, "en" if surface.isascii() else "zh"),
        "word_frequency": word_frequency(word, "en" if word.isascii() else "zh"),
        "rival_frequency": _rival_frequency(surface, word),
    }


class SpellingFeatures:
    def __init__(self, trigrams: Trigrams) -> None:
        self._trigrams = trigrams
        self._sound_frequency = cache(self._sum_frequencies)

    def describe(self, written: str, word: str, tricks: tuple[str, ...]) -> dict[str, float]:
        surface = fold(written)
        return {
            **{kind: min(tricks.count(kind), 4) for kind in TRICKS},
            "depicts": "emoji" in tricks and any(is_named(sign, word) for sign in surface),
            **_shape(written, surface, word),
            **_familiarity(surface, word),
            **self._substitutions(surface, word, tricks),
        }

    def _substitutions(self, surface: str, word: str, tricks: tuple[str, ...]) -> dict[str, float]:
        """How people cloak: which sound becomes which, and how rare the written character is."""
        bare = "".join(filter(str.isalpha, surface))
        aligned = zip(bare, word, strict=True) if len(bare) == len(word) and "swap" not in tricks else ()
        changes = [(old, new) for old, new in aligned if old != new and readings(old) and readings(new)]
        sounds = [_sound_change(old, new) for old, new in changes]
        written = [self._frequency(old) for old, _ in changes]
        of_sounds = sum(self._sound_frequency(readings(old)[0]) for old, _ in changes)
        name_share = max((self._trigrams.name_share[ord(old)] for old, _ in changes), default=0)
        return {
            **{change: sounds.count(change) for change in SOUND_CHANGES},
            "written_frequency": sum(written),
            "rarest_written": max(min(written, default=0), UNSEEN),
            "meant_frequency": sum(self._frequency(new) for _, new in changes),
            "likely_spelling": sum(written) - of_sounds,
            "like_a_name": math.log(0.01 + name_share),
        }

    def _frequency(self, character: str) -> float:
        return float(self._trigrams.log_frequency[ord(character)])

    def _sum_frequencies(self, sound: str) -> float:
        return math.log(sum(math.exp(self._frequency(each)) for each in characters_read(sound, 1)))
