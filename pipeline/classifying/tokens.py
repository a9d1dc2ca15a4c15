"""The compact model's tokens. Each has a form, and a sound that survives most disguises."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import regex

from pipeline.classifying.passages import Passage
from pipeline.text.language import HAN
from pipeline.text.memo import Memo
from pipeline.text.sounds import readings
from pipeline.text.syllables import syllables_of

TOKEN = regex.compile(r"[a-z][a-z0-9]{0,23}(?:['’][a-z]{1,2}\b)?|[0-9]{1,24}|[^\s\p{M}]")
_SEARCHED = regex.compile(r"[a-z0-9\s\p{M}'’]+")  # any other character is a token by itself
_LIKE_SOUNDS = regex.compile(r"(?<=^[zcs])h|(?<=[aei]n)g$")


class Tokens(NamedTuple):
    forms: list[str]
    sounds: list[str]
    offsets: np.ndarray


def _sound(form: str, chinese: bool) -> str:
    if len(form) == 1 and readings(form):
        form = readings(form)[0]
    elif not "a" <= form[0] <= "z":
        return "/0" if form.isdigit() else "/"
    elif not (chinese and syllables_of(form)):
        # A word's first letter and its set of consonants outlast swaps, repeats and lost vowels.
        return f"~{form[0]}{''.join(sorted(set(form[1:]) & set('bcdfghjklmnpqrstvwxyz')))}"
    return "/" + _LIKE_SOUNDS.sub("", form)


_SOUNDS = {chinese: Memo(partial(_sound, chinese=chinese)) for chinese in (False, True)}


def _split(text: str, chinese: bool) -> tuple[Sequence[str], Sequence[int], Sequence[int]]:
    """The forms, with their starts and ends. Most of a Chinese text needs no search for them."""
    if text and not _SEARCHED.search(text):
        return list(text), range(len(text)), range(1, len(text) + 1)
    forms: list[str] = []
    starts: list[int] = []
    ends: list[int] = []

    def take_characters(first: int, stop: int) -> None:
        forms.extend(text[first:stop])
        starts.extend(range(first, stop))
        ends.extend(range(first + 1, stop + 1))

    at = 0
    for stretch in _SEARCHED.finditer(text):
        take_characters(at, stretch.start())
        at = stretch.end()
        for match in TOKEN.finditer(text, stretch.start(), at + 1):  # one more, for a word's boundary
            word, start = match.group(), match.start()
            if start < at:
                for form in (chinese and len(word) > 2 and syllables_of(word)) or (word,):
                    forms.append(form.replace("’", "'"))
                    starts.append(start)
                    start += len(form)
                    ends.append(start)
    take_characters(at, len(text))
    return (forms, starts, ends) if forms else (["."], [0], [0])  # a network needs one token to attend to


class TokenBatch:
    """The tokens of several passages end to end, so that each step takes them all at once.

    Texts are folded. Amid Chinese, pinyin gives one token a syllable, as its characters would.
    """

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.forms: list[str] = []
        self.sounds: list[str] = []
        self.starts: list[int] = []  # in the token's own passage
        self.ends: list[int] = []
        self.bounds = [0]  # the number of each passage's first token, and one past the last
        for passage in passages:
            chinese = bool(HAN.search(passage.text))
            forms, starts, ends = _split(passage.text, chinese)
            self.forms += forms
            self.sounds += map(_SOUNDS[chinese].__getitem__, forms)
            self.starts += starts
            self.ends += ends
            self.bounds.append(len(self.forms))
        bounds = np.array(self.bounds)
        self.lengths = bounds[1:] - bounds[:-1]
        self.rows = np.arange(len(passages)).repeat(self.lengths)  # each token's passage
        self.places = np.arange(len(self.forms)) - bounds[self.rows]  # and its number there
        self.offsets = np.array([self.starts, self.ends], np.int64).T

    def token_at(self, row: int, offset: int) -> int:
        """The number of the passage's first token that starts at `offset` or later."""
        return bisect_left(self.starts, offset, self.bounds[row], self.bounds[row + 1])

    def marks(self) -> np.ndarray:
        """The kind and severity of each token."""
        marked = np.zeros((len(self.forms), 2), np.int64)
        for row, passage in enumerate(self.passages):
            for start, end, kind, severity in passage.marks:
                first = bisect_left(self.ends, start + 1, self.bounds[row], self.bounds[row + 1])
                marked[first : self.token_at(row, end)] = kind, severity
        return marked


def tokenise(text: str) -> Tokens:
    batch = TokenBatch([Passage(text)])
    return Tokens(batch.forms, batch.sounds, batch.offsets)
