"""What counts as an ordinary word, in Chinese and in English."""

import re
from functools import cache
from itertools import accumulate

import rjieba

from pipeline.text.vocabulary import RARE, word_frequency

_LATIN_TOKEN = re.compile(r"[a-z0-9]+(?:['’][a-z]+)*")
_ONLY_WORDS = re.compile(r"[a-z]+(?:[-'’ ,.!?/\n]+[a-z]+)*")

_QUANTITY = re.compile(
    r"\$?\d[\d.,:]* ?(?:['’]?s|st|nd|rd|th|[ap]m|[kmcnuμµ]?[mglsvwa]|[kmgt](?:b|hz)?|hz|hrs?|h|d|x|p"
    r"|mins?|secs?|mph|fps|ft|in|oz|lbs?)"
)


def segments(text: str) -> list[str]:
    """The text cut into dictionary words. New words are not guessed at: a disguise would pass for one."""
    return rjieba.cut(text, False)


def in_dictionary(word: str) -> bool:
    return len(segments(word)) == 1


def word_edges(text: str) -> set[int]:
    """The offsets at which a word begins or ends."""
    return set(accumulate(map(len, segments(text)), initial=0))


@cache
def _english() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.keys())


def is_english(surface: str) -> bool:
    """Whether folded text is all dictionary words. Letters s p e l t out one by one are not."""
    if not _ONLY_WORDS.fullmatch(surface):
        return False
    tokens = _LATIN_TOKEN.findall(surface.replace("’", "'"))
    return all(token in ("a", "i") or (len(token) > 1 and token in _english()) for token in tokens)


def is_quantity(surface: str) -> bool:
    """Whether folded text is a number and its unit, as in 45s or 5μm."""
    return bool(_QUANTITY.fullmatch(surface))


def is_drawn_out(surface: str) -> bool:
    """Whether folded text is a known word with its last letter repeated, as in plss."""
    stem = surface.rstrip(surface[-1]) + surface[-1]
    return 2 < len(stem) < len(surface) and stem.isalpha() and word_frequency(stem, "en") > RARE


def splits_latin_word(text: str, at: int, digits_too: bool) -> bool:
    """Whether offset `at` of folded text is inside a number or a Latin word, as in cl|assic or it'|s."""
    left, right = text[at - 1 : at], text[at : at + 1]
    if not (right.isascii() and right.isalnum()):
        return False
    if left in ("'", "’"):
        return text[at - 2 : at - 1].isascii() and text[at - 2 : at - 1].isalpha()
    return left.isascii() and left.isalnum() and (digits_too or left.isdigit() == right.isdigit())
