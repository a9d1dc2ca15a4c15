"""The English words that a surface resembles: in leetspeak, by sound, by a letter, or by their initials."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product
from string import ascii_lowercase

from pipeline.text.cloaks.leetspeak import STAND_INS
from pipeline.training.discovery.vocabulary import PlainWords, Resemblance

A_LETTER = 2.0  # nats that one letter in common is worth
MOST_SPELLINGS = 24  # of one surface in leetspeak

# Spellings that sound alike, each brought to one form, in order. They apply to a word on each line.
_SOUNDS = [
    (re.compile(spelling, re.MULTILINE), sound)
    for spelling, sound in (
        (r"^[kgp]n", "n"), ("^wr", "r"), ("mb$", "m"), ("wh", "w"), ("ph", "f"), ("igh", "i"), ("gh", "g"),
        ("[ts]ion", "Shon"), ("t?ch", "C"), ("sc?[hC]", "S"), ("th", "T"), ("d[gj]", "j"),
        ("c(?=[eiy])", "s"), ("qu", "kw"), ("[cq]", "k"), ("x|gg(?=[sz])", "ks"), ("z", "s"),
        (r"(?<=...)ing$", "in"), ("ee|ea|ie|ey|y", "i"),
        ("oo|ew|ou|ue|v(?![aeiou])", "u"), ("oa|ow|oh|aw", "o"),
        ("(?<=..)(?:er|ur|ah|uh|ar|or)(?=s?$)", "a"),
        (r"(?<=..)[ie]d$", "d"), (r"(?<=..[^aeiou\n])e(?=s?$)", ""), (r"(.)\1+", r"\1"),
    )
]  # fmt: skip
_VOICED = str.maketrans("bdgvjTC", "ptkfktS")
_VOWELS = re.compile("(?<=.)[aeiouhw]")
_REPEATS = re.compile(r"(.)\1+")
_FIRST_VOWEL = re.compile("^[aeiou]", re.MULTILINE)
_SEPARATORS = re.compile("[\n _'’-]")
_LETTERS_FOR = {
    sign: [letter for letter, signs in STAND_INS.items() if sign in signs]
    for signs in STAND_INS.values()
    for sign in signs
    if not sign.isalpha()
} | {"8": ["b", "ate"], "4": ["a", "for"], "2": ["z", "to"], "*": list("aeiouc")}


def sound_of(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = spelling.sub(sound, word)
    return word


def _consonants(sound: str) -> str:
    return _REPEATS.sub(r"\1", _VOWELS.sub("", _FIRST_VOWEL.sub("a", sound)))


def _spellings(surface: str) -> Iterator[str]:
    choices = (_LETTERS_FOR.get(sign, [sign]) for sign in _SEPARATORS.sub("", surface))
    return map("".join, islice(product(*choices), MOST_SPELLINGS))


def _one_edit_away(word: str) -> Iterator[tuple[str, str]]:
    for at in range(len(word) + 1):
        left, right = word[:at], word[at:]
        yield left + right[1:2] + right[:1] + right[2:], "swap"
        yield left + right[1:], "noise"
        for letter in ascii_lowercase:
            yield left + letter + right, "omission"
            yield left + letter + right[1:], "lookalike"


def _shared_pairs(first: str, second: str) -> float:
    """The share of their pairs of letters that two words have in common."""
    one, other = ({f" {word} "[at : at + 2] for at in range(len(word) + 1)} for word in (first, second))
    return 2 * len(one & other) / (len(one) + len(other))


class EnglishResemblances:
    def __init__(self, words: PlainWords) -> None:
        self._by_letters: dict[str, list[str]] = defaultdict(list)
        self._by_consonants: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._by_initials: dict[str, list[str]] = defaultdict(list)
        english = list(filter(str.isascii, words.frequencies))
        letters = "\n".join(_SEPARATORS.sub("", word) for word in english)  # one pass of each rule does all
        sounds = sound_of(letters)
        forms = _REPEATS.sub(r"\1", letters), sounds, _consonants(sounds).translate(_VOICED)
        for word, spelt, sound, consonants in zip(
            english, *(each.split("\n") for each in forms), strict=True
        ):
            self._by_letters[spelt].append(word)
            self._by_consonants[consonants].append((word, sound))
            if word.count(" ") > 1:
                self._by_initials["".join(part[0] for part in word.split())].append(word)

    def __call__(self, surface: str) -> list[Resemblance]:
        found: dict[str, Resemblance] = {}
        bare = _SEPARATORS.sub("", surface)
        for spelling in _spellings(surface):
            for word, strength, cloak, stretches in self._like(spelling):
                if word == bare or word in surface.replace("'", " ").replace("’", " ").split():
                    continue  # the same word with a space, a hyphen or an ending
                strength += 3 * (_shared_pairs(spelling, word) - 1)
                if spelling != bare:
                    cloak = "leetspeak" if word == spelling else "mixed"
                if word not in found or strength > found[word].strength:
                    found[word] = Resemblance(word, strength, cloak, stretches)
        return list(found.values())

    def _like(self, spelling: str) -> Iterator[Resemblance]:
        letters, sound = _REPEATS.sub(r"\1", spelling), sound_of(spelling)
        size = A_LETTER * min(len(letters), 7)
        for word in self._by_letters.get(letters, ()):
            yield Resemblance(word, size + (2 if word == spelling else 0), "repeat")
        for edited, cloak in _one_edit_away(letters):
            for word in self._by_letters.get(edited, ()):
                if word not in (spelling[:-1], spelling + "s"):  # an ending is no disguise
                    yield Resemblance(word, size - (4 if cloak in ("noise", "lookalike") else 2), cloak)
        consonants = _consonants(sound)
        for word, its_sound in self._by_consonants.get(consonants.translate(_VOICED), ()):
            if its_sound == sound:
                strength = A_LETTER * min(len(sound), 7) + 1
            else:
                strength = 2.4 * min(len(consonants), 6) - (1 if _consonants(its_sound) == consonants else 3)
            yield Resemblance(word, strength, "homophone", its_sound != sound)
        for word in self._by_initials.get(spelling, ()):
            yield Resemblance(word, size + 2, "initials")
