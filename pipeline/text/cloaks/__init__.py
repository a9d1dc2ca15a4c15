"""The kinds of disguise. To add one, write a function that lists the disguises, and name it here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from lexicons.lexicon import Entry
from pipeline.text import sounds
from pipeline.text.cloaks import aloud, emojis, homophones, leetspeak, pinyin, shapes, spellings


@dataclass(frozen=True)
class Cloaks:
    of_character: Mapping[str, Callable[[str], Iterable[str]]]  # these mix freely within a word
    of_word: Mapping[str, Callable[[Entry], Iterable[str]]]  # these mix only with gaps
    gaps: bool  # noise and repeats between a word's characters


PAPER = Cloaks({"homophone": sounds.neighbours}, {}, gaps=False)

# Where two kinds give the same disguise, the earlier one names it.
EVERY = Cloaks(
    {
        "homophone": homophones.by_sound,
        "pinyin": pinyin.in_full,
        "initials": pinyin.as_initial,
        "read_aloud": aloud.digits_and_letters,
        "emoji": emojis.for_character,
        "split": shapes.split,
        "lookalike": shapes.lookalikes,
        "leetspeak": leetspeak.for_letter,
    },
    {
        "alias": spellings.aliases,
        "emoji": emojis.for_word,
        "swap": spellings.swapped,
        "omission": spellings.letter_dropped,
    },
    gaps=True,
)
