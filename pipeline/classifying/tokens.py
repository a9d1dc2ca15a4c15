"""The compact model's tokens. Each has a form, and a sound that survives most disguises."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from pipeline.text.language import HAN
from pipeline.text.sounds import readings
from pipeline.text.syllables import syllables_of

TOKEN = regex.compile(r"[a-z][a-z0-9]{0,23}(?:['’][a-z]{1,2}\b)?|[0-9]{1,24}|[^\s\p{M}]")
_LIKE_SOUNDS = regex.compile(r"(?<=^[zcs])h|(?<=[aei]n)g$")


class Tokens(NamedTuple):
    forms: list[str]
    sounds: list[str]
    offsets: np.ndarray


@lru_cache(maxsize=65_536)
def _sound(form: str, chinese: bool) -> str:
    if len(form) == 1 and readings(form):
        form = readings(form)[0]
    elif not "a" <= form[0] <= "z":
        return "/0" if form.isdigit() else "/"
    elif not (chinese and syllables_of(form)):
        # A word's first letter and its set of consonants outlast swaps, repeats and lost vowels.
        return f"~{form[0]}{''.join(sorted(set(form[1:]) & set('bcdfghjklmnpqrstvwxyz')))}"
    return "/" + _LIKE_SOUNDS.sub("", form)


def tokenise(text: str) -> Tokens:
    """Split folded text. Amid Chinese, pinyin gives one token a syllable, as its characters would."""
    chinese = bool(HAN.search(text))
    forms, offsets = [], []
    for match in TOKEN.finditer(text):
        word, start = match.group(), match.start()
        for form in (chinese and len(word) > 2 and syllables_of(word)) or (word,):
            forms.append(form.replace("’", "'"))
            offsets.append((start, start + len(form)))
            start += len(form)
    if not forms:  # a network needs one token to attend to
        forms, offsets = ["."], [(0, 0)]
    return Tokens(forms, [_sound(form, chinese) for form in forms], np.array(offsets))
