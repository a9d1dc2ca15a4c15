"""The homophone graph of C2TU §3.1.1, kept as sounds so that it covers every Han character."""

import unicodedata
from collections import defaultdict
from functools import cache

import orjson

from pipeline.text.library_data import data_file

CONFUSED_INITIALS = (("n", "l"), ("zh", "z"), ("ch", "c"), ("sh", "s"))

_TONES = dict.fromkeys([0x300, 0x301, 0x304, 0x30C])


@cache
def _toneless(pinyin: str) -> str:
    unmarked = unicodedata.normalize("NFD", pinyin).translate(_TONES)
    return unicodedata.normalize("NFC", unmarked).replace("ü", "v")


@cache
def _readings() -> dict[str, tuple[str, ...]]:
    """pypinyin's table of characters. Importing it would load its phrases too."""
    listed = orjson.loads(data_file("pypinyin", "pinyin_dict.json").read_bytes())
    sounds = {each: tuple(dict.fromkeys(map(_toneless, each.split(",")))) for each in set(listed.values())}
    return {chr(int(code)): sounds[each] for code, each in listed.items()}


def readings(character: str) -> tuple[str, ...]:
    """Every toneless pinyin of a character, the usual one first. None, if it is not Han."""
    return _readings().get(character, ())


@cache
def _by_sound(first: int | None) -> dict[str, list[str]]:
    characters = defaultdict(list)
    for character, sounds in _readings().items():
        for sound in sounds[:first]:
            characters[sound].append(character)
    return dict(characters)


def characters_read(sound: str, first: int | None = None) -> list[str]:
    """The characters that have this sound among their `first` readings."""
    return _by_sound(first).get(sound, [])


def initial_and_final(sound: str) -> tuple[str, str]:
    cut = 2 if sound[:2] in ("zh", "ch", "sh") else 0 if sound[0] in "aeo" else 1
    return sound[:cut], sound[cut:]


@cache
def dialect_forms(sound: str) -> frozenset[str]:
    """The sound itself, and what each of the five confusions, one at a time, makes of it."""
    initial, final = initial_and_final(sound)
    forms = {sound} | {pair[pair[0] == initial] + final for pair in CONFUSED_INITIALS if initial in pair}
    if sound.endswith("ng"):
        forms.add(sound[:-1])
    elif sound.endswith("n"):
        forms.add(sound + "g")
    return frozenset(forms)


def neighbours(character: str) -> set[str]:
    """The characters that this one has an edge to, less itself."""
    sounds = {form for sound in readings(character) for form in dialect_forms(sound)}
    return {other for sound in sounds for other in characters_read(sound)} - {character}
