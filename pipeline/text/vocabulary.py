"""How common a word is in each language, and which words the bundled lists hold.

Frequencies are on the Zipf scale: log10 of a word's uses in a billion words. Each table loads on first use.
"""

import gzip
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

import msgpack

from lexicons.lexicon import NEUTRAL
from lexicons.loader import BUNDLED, load_lexicon
from pipeline.text.folding import fold
from pipeline.text.library_data import data_file
from pipeline.text.sounds import readings

CERTAIN = 9.0  # the frequency of a word that is every word
RARE = 3.0  # the English list ends here
COMMON = 4.0  # and the others here
RAREST = 1.7  # `word_frequency` knows no rarer word
LATIN_SCRIPT = "ca cs da de es fi fil fr hu id is it lt lv ms nb nl pl pt ro sh sk sl sv tr vi"


def _bands(language: str, floor: float) -> Iterator[tuple[list[str], float]]:
    """wordfreq's words of each frequency, the commonest first."""
    path = data_file("wordfreq", f"data/{'small' if floor >= RARE else 'large'}_{language}.msgpack.gz")
    unpacker = msgpack.Unpacker()
    unpacker.feed(gzip.decompress(path.read_bytes()))
    bands = unpacker.read_array_header() - 1
    unpacker.skip()  # the header
    for centibels in range(min(bands, round((CERTAIN - floor) * 100))):
        yield unpacker.unpack(), CERTAIN - centibels / 100


def _frequencies(language: str, floor: float) -> dict[str, float]:
    return {word: frequency for words, frequency in _bands(language, floor) for word in words}


@cache
def english() -> dict[str, float]:
    return _frequencies("en", RARE)


@cache
def _with_rare_words(language: str) -> dict[str, float]:
    return _frequencies(language, RAREST)


def word_frequency(word: str, language: str) -> float:
    """The frequency of a folded word in `zh` or `en`. Names, slang and common misspellings count too."""
    return _with_rare_words(language).get(word, RAREST - 1)


@cache
def other_languages() -> dict[str, tuple[tuple[str, float], ...]]:
    """For a folded word, each Latin-script language in which it is common, with its frequency there."""
    table: dict[str, tuple[tuple[str, float], ...]] = defaultdict(tuple)
    for language in LATIN_SCRIPT.split():
        commonest: dict[str, float] = {}
        for word, frequency in _frequencies(language, COMMON).items():
            commonest.setdefault(word if word.isascii() else fold(word), frequency)
        for word, frequency in commonest.items():
            table[word] += ((language, frequency),)
    return dict(table)


@cache
def pinyin() -> dict[str, float]:
    uses: Counter[str] = Counter()
    for word, frequency in _frequencies("zh", COMMON).items():
        for character in word:
            uses.update(dict.fromkeys(readings(character)[:1], round(10**frequency)))
    total = uses.total()
    return {syllable: CERTAIN + math.log10(count / total) for syllable, count in uses.items()}


@cache
def listed_words() -> dict[str, int]:
    """The severity of each abusive word in the bundled lists.

    The user's lists take no part, because every stage must read a comment alike, and only one holds them.
    """
    entries = load_lexicon([BUNDLED]).entries
    return {
        fold(entry.word): 0 if entry.ordinary else entry.severity
        for entry in entries
        if entry.category != NEUTRAL and " " not in entry.word
    }
