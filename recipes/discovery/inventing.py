"""Inventing disguises for a word. Each function gives None where it has nothing to offer."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from string import ascii_lowercase

from pipeline.text.cloaks import aloud, shapes
from pipeline.text.folding import fold
from pipeline.text.sounds import characters_read, readings
from pipeline.text.syllables import EVERYDAY_HAN
from pipeline.text.tables import shipped_tables
from pipeline.training.discovery.background import listed_frequencies

Inventor = Callable[[str, random.Random], str | None]

SLIPS = (
    "zh:z z:zh ch:c c:ch sh:s s:sh ^n:l ^l:n ^h:f ^f:h ^r:l ng$:n n$:ng ^b:p ^d:t ^g:k ^j:q ^x:sh "
    "uo$:o ou$:u ao$:ou ei$:ai ian$:an ie$:ue"
)
RESPELLINGS = (
    "ck:kk ck:q c(?=[aou]):k f:ph s$:z x:cks ee:ea ea:ee oo:ew u:oo y$:ee y$:ie er$:ah er$:uh or:aw "
    "i:y i:ee th:f qu:kw ew:oo ou:ow o:aw a:ah tion:shun ph:f j:dj ed$:id ous:us ss:zz t(?=[aeiou]):d"
)
LEET = {"a": "4@", "e": "3", "i": "1!", "o": "0", "s": "5$", "t": "7", "g": "9", "u": "v*"}


def _rewritten(text: str, rules: str, rng: random.Random) -> str | None:
    pairs = (rule.split(":") for rule in rules.split())
    changed = sorted({re.sub(old, new, text, count=1) for old, new in pairs} - {text})
    return rng.choice(changed) if changed else None


def _read(sound: str | None) -> list[str]:
    return [each for each in characters_read(sound or "", 1) if each in EVERYDAY_HAN]


def _pick(pieces: list[str], rng: random.Random) -> str:
    """People mostly take a character that their input method offers early."""
    frequency = shipped_tables().trigrams.log_frequency
    return rng.choices(pieces, [math.exp(frequency[ord(each[0])] / 2) for each in pieces])[0]


def _replaced(word: str, rng: random.Random, others: Callable[[str], list[str]], share: float) -> str | None:
    """One character at least is replaced, and each of the rest with the chance `share`."""
    choices = [
        sorted({each for each in others(character) if fold(each) == each} - {character}) for character in word
    ]
    if not (places := [at for at, some in enumerate(choices) if some]):
        return None
    chosen = {rng.choice(places), *(at for at in places if rng.random() < share)}
    return "".join(_pick(choices[at], rng) if at in chosen else word[at] for at in range(len(word)))


def same_sound(word: str, rng: random.Random) -> str | None:
    return _replaced(word, rng, lambda each: _read(readings(each)[0]), 0.7)


def near_sound(word: str, rng: random.Random) -> str | None:
    slipped = _replaced(word, rng, lambda each: _read(_rewritten(readings(each)[0], SLIPS, rng)), 0.1)
    if slipped is None:
        return None
    others = same_sound(word, rng) or word
    return "".join(
        new if new != old else other for old, new, other in zip(word, slipped, others, strict=True)
    )


def _sounds(word: str) -> tuple[str, ...]:
    return tuple(sound for each in word for sound in readings(each)[:1])


@cache
def _words_by_sound() -> dict[tuple[str, ...], list[str]]:
    words = defaultdict(list)
    for word, _ in listed_frequencies("zh", "large"):
        if len(word) == 2 and all(map(readings, word)):
            words[_sounds(word)].append(word)
    return words


def another_word(word: str, rng: random.Random) -> str | None:
    """A real word that sounds the same, as 浮木 does to 父母."""
    return rng.choice(_words_by_sound().get(_sounds(word), [word]))


def look_alike(word: str, rng: random.Random) -> str | None:
    def typable(character: str) -> list[str]:
        return [each for each in shapes.lookalikes(character) if each.encode("gb2312", "ignore")]

    return _replaced(word, rng, typable, 0.3)


def initials(word: str, rng: random.Random) -> str | None:
    return "".join(readings(each)[0][0] for each in word)


def part_in_letters(word: str, rng: random.Random) -> str | None:
    def spelt(character: str) -> list[str]:
        return [readings(character)[0], readings(character)[0][0], *aloud.digits_and_letters(character)]

    return _replaced(word, rng, spelt, 0)


def by_ear(word: str, rng: random.Random) -> str | None:
    once = _rewritten(word, RESPELLINGS, rng)
    return once and (_rewritten(once, RESPELLINGS, rng) if rng.random() < 0.4 else once)


def leetspeak(word: str, rng: random.Random) -> str | None:
    inner = _replaced(word[1:-1], rng, lambda each: list(LEET.get(each, "")), 0.4)
    return inner and word[0] + inner + word[-1]


def misspelt(word: str, rng: random.Random) -> str | None:
    at = rng.randrange(1, len(word) - 1)
    left, this, after, right = word[:at], word[at], word[at + 1], word[at + 2 :]
    letter = rng.choice(ascii_lowercase)
    return left + rng.choice([after, after + this, letter + after, this + letter + after]) + right


def coinage(word: str, rng: random.Random) -> str | None:
    """A new word that resembles nothing in particular."""
    if word.isascii():
        return "".join(rng.choice("bdfglmnprstvz") + rng.choice("aeiou") for _ in range(3))[
            : rng.choice((5, 6))
        ]
    return "".join(_pick(list(EVERYDAY_HAN), rng) for _ in range(2))


INVENTORS: dict[str, dict[str, Inventor]] = {
    "zh": {
        "same sound": same_sound,
        "another word": another_word,
        "near sound": near_sound,
        "look-alike": look_alike,
        "initials": initials,
        "part in letters": part_in_letters,
    },
    "en": {"spelt by ear": by_ear, "leetspeak": leetspeak, "misspelt": misspelt},
}
