"""The cheap evidence on a candidate, as named numbers. None of it depends on which words a lexicon holds."""

import math
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from pipeline.filtering.scorer import Swap
from pipeline.text.cloaks.emojis import is_named
from pipeline.text.sounds import characters_read, dialect_forms, readings
from pipeline.text.trigrams import EDGE, ORDER, UNSEEN, Trigrams
from pipeline.text.words import in_dictionary, is_english, segments

CONTEXT = 4  # characters on each side
TRICKS = (
    "homophone", "pinyin", "initials", "read_aloud", "emoji", "split", "lookalike", "leetspeak", "alias",
    "swap", "omission", "noise", "repeat", "styled",
)  # fmt: skip
_FLUENCY = ("log_prob", "first", "inner", "next", "after_next", "joins_left", "holds_together", "joins_right")
_CUT = ("words", "cut_at_start", "cut_at_end", "longest_word")
NAMES = (
    "trigram_gain",
    *(f"{side}_{name}" for side in ("surface", "word") for name in _FLUENCY),
    *(f"{side}_{name}" for side in ("surface", "word") for name in _CUT),
    "opens_clause", "ends_clause", "spaced_out", "heat", "capitalised",
    *TRICKS,
    "english", "one_character", "word_length", "surface_length", "kept_share", "surface_in_dictionary",
    "word_in_dictionary", "surface_is_english", "crosses_clause", "crosses_space", "has_digit", "depicts",
    "same_sound", "other_reading", "dialect", "far_sound", "written_frequency", "rarest_written",
    "meant_frequency", "likely_spelling", "like_a_name",
)  # fmt: skip

_CLAUSE_BREAK = re.compile(r"[，。！？；：、,!?;:\n“”（）()《》【】\[\]…]")


class Question(NamedTuple):
    """A candidate in its context. The swap's texts are folded."""

    swap: Swap
    tricks: tuple[str, ...]
    heat: float
    capitalised: bool


def _cut(before: str, middle: str, after: str) -> tuple[int, bool, bool, int]:
    """How the segmenter cuts a text: a disguise breaks words up, and restoring it mends them."""
    start, end = len(before), len(before) + len(middle)
    words = segments(before + middle + after)
    at = longest = 0
    edges = {0}
    for word in words:
        if at < end and at + len(word) > start:
            longest = max(longest, len(word))
        at += len(word)
        edges.add(at)
    return len(words), start in edges, end in edges, min(longest, 5)


class Features:
    def __init__(self, trigrams: Trigrams) -> None:
        self._trigrams = trigrams
        self._spelling = lru_cache(1 << 15)(self._describe_spelling)
        self._sound_frequency = cache(self._sum_frequencies)

    def measure(self, questions: Sequence[Question]) -> np.ndarray:
        """One row a question, in the order of `NAMES`."""
        tight = [
            Swap(before.replace(" ", ""), surface, word, after.replace(" ", ""))
            for (before, surface, word, after), *_ in questions
        ]
        written = self._fluency([(swap.before, swap.surface, swap.after) for swap in tight])
        meant = self._fluency([(swap.before, swap.word, swap.after) for swap in tight])
        rest = list(map(self._setting, questions, tight))
        rows = np.column_stack([meant[:, 0] - written[:, 0], written, meant, np.array(rest, np.float32)])
        # The trigrams and the segmenter know only Chinese.
        rows[rows[:, NAMES.index("english")] > 0, : NAMES.index("capitalised")] = 0
        return rows.astype(np.float32)

    def _setting(self, question: Question, tight: Swap) -> tuple[float, ...]:
        before, surface, word, after = tight
        cut = _, cut_at_start, cut_at_end, _ = _cut(before, surface, after)
        tricks = question.tricks
        if "alias" in tricks and not (surface.isascii() or (cut_at_start and cut_at_end)):
            # An alias that is only parts of two words is no better than a homophone.
            tricks = tuple(kind for kind in tricks if kind != "alias") or ("homophone",) * len(surface)
        return (
            *cut,
            *_cut(before, word, after),
            not before[-1:].isalpha(),
            not after[:1].isalpha(),
            (question.swap.before + question.swap.after).count(" "),
            question.heat,
            question.capitalised,
            *self._spelling(surface, word, tricks),
        )

    def _fluency(self, parts: list[tuple[str, str, str]]) -> np.ndarray:
        reach = ORDER - 1
        pad = EDGE * reach
        texts = [(pad + before)[-reach:] + middle + (after + pad)[:reach] for before, middle, after in parts]
        log_probs, orders = self._trigrams.score(texts)
        lengths = np.fromiter(map(len, texts), int)
        following = lengths.cumsum() - reach
        first = following + 2 * reach - lengths
        running = log_probs.cumsum()
        inner = running[following - 1] - running[first]
        steps = [log_probs[first], inner, log_probs[following], log_probs[following + 1]]
        columns = [sum(steps), *steps, orders[first], orders[following - 1], orders[following]]
        return np.column_stack(columns).clip(min=-60)

    def _frequency(self, character: str) -> float:
        return float(self._trigrams.log_frequency[ord(character)])

    def _sum_frequencies(self, sound: str) -> float:
        return math.log(sum(math.exp(self._frequency(each)) for each in characters_read(sound, 1)))

    def _describe_spelling(self, surface: str, word: str, tricks: tuple[str, ...]) -> tuple[float, ...]:
        """How people cloak: which sound becomes which, and how rare the written character is."""
        bare = "".join(filter(str.isalpha, surface))
        aligned = zip(bare, word, strict=True) if len(bare) == len(word) and "swap" not in tricks else ()
        changes = [(old, new) for old, new in aligned if old != new and readings(old) and readings(new)]
        distances = [_sound_distance(old, new) for old, new in changes]
        written = [self._frequency(old) for old, _ in changes]
        return (
            *(min(tricks.count(kind), 4) for kind in TRICKS),
            word.isascii(),
            len(word) == 1,
            min(len(word), 8),
            min(len(surface), 12),
            sum(character in surface for character in word) / len(word),
            len(surface) > 1 and not surface.isascii() and in_dictionary(surface),
            len(word) > 1 and not word.isascii() and in_dictionary(word),
            any(len(run) > 2 and is_english(run) for run in re.findall("[a-z]+", surface)),
            bool(_CLAUSE_BREAK.search(surface)),
            surface.count(" ") > word.count(" "),
            any(map(str.isdigit, surface)),
            "emoji" in tricks and any(is_named(sign, word) for sign in surface),
            *(distances.count(distance) for distance in range(4)),
            sum(written),
            max(min(written, default=0), UNSEEN),
            sum(self._frequency(new) for _, new in changes),
            sum(written) - sum(self._sound_frequency(readings(old)[0]) for old, _ in changes),
            math.log(0.01 + max((self._trigrams.name_share[ord(old)] for old, _ in changes), default=0)),
        )


def _sound_distance(written: str, meant: str) -> int:
    old, new = readings(written), readings(meant)
    if old[0] == new[0]:
        return 0
    return 1 if set(old[:2]) & set(new[:2]) else 2 if old[0] in dialect_forms(new[0]) else 3
