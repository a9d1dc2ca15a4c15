"""Well-known English swear words with letters starred out (f***, @$$) or one too many (fuckx)."""

from collections import defaultdict
from functools import cache

import regex

from pipeline.text import vocabulary
from pipeline.text.reading.edits import Edit, EditedText
from pipeline.text.words import is_english

SHORTEST_PADDED = 4  # letters; a shorter word lies within too many others
FAMILIAR = 3.7  # how common a word must be for its first letter to suggest it
PADDING = "xzqv"  # any other letter makes an ending or a name: dicky, Fagin

_MASKED = regex.compile(r"(?<![a-z0-9*#@$])[a-z@$][a-z*#@$]{2,15}+(?![a-z0-9*#@$])")
_SIGNS = str.maketrans("@$#", "as*")
_PADDED = regex.compile(rf"(?<![a-z0-9])(?=[a-z]{{0,16}}[{PADDING}])[a-z]{{5,18}}+(?![a-z0-9])")


@cache
def _by_outline() -> dict[tuple[str, int], list[str]]:
    """Listed words by first letter and length, the commonest first."""
    outlines = defaultdict(list)
    words = filter(str.isascii, vocabulary.listed_words())
    for word in sorted(words, key=lambda word: -vocabulary.english().get(word, 0)):
        outlines[word[0], len(word)].append(word)
    return dict(outlines)


def _unmasked(written: str) -> str | None:
    mask = written.translate(_SIGNS)
    if mask == written and "*" not in mask:
        return None
    shown = [(at, letter) for at, letter in enumerate(mask) if letter != "*"]
    if mask.rstrip("*") in vocabulary.english() and "*" in mask and len(shown) > 2:  # emphasis, or a footnote
        return None
    for word in _by_outline().get((mask[0], len(mask)), ()):
        if all(word[at] == letter for at, letter in shown):
            is_familiar = len(word) > 3 and vocabulary.english().get(word, 0) >= FAMILIAR
            if len(shown) > 1 or (is_familiar and vocabulary.listed_words()[word]):
                return word
    return None


def _unpadded(written: str) -> str | None:
    if written in vocabulary.english() or written in vocabulary.listed_words():
        return None
    shorter = [written[:at] + written[at + 1 :] for at, letter in enumerate(written) if letter in PADDING]
    for word in (*shorter, written.strip(PADDING)):
        if len(word) >= SHORTEST_PADDED and vocabulary.listed_words().get(word) and not is_english(written):
            return word
    return None


def read_masks(text: EditedText) -> None:
    if any(sign in text.text for sign in "*#@$"):
        masks = _MASKED.finditer(text.folded)
        text.apply(Edit(*each.span(), word, "leetspeak") for each in masks if (word := _unmasked(each[0])))
    padded = _PADDED.finditer(text.folded)
    text.apply(Edit(*each.span(), word, "noise") for each in padded if (word := _unpadded(each[0])))
