"""What may stand between two characters of a word: noise (蠢.货) or repeats (废废废物)."""

from collections import defaultdict

import regex

Jumps = dict[int, list[tuple[int, str]]]

MOST_NOISE = 4  # visible characters; there is no limit on invisible ones
MOST_DOUBLED = 3  # times that a word itself may hold a character in a row

_NOISE = regex.compile(r"[^\p{L}]+|(?<=\p{Han})[a-z](?=\p{Han})")
_VISIBLE = regex.compile(r"[^\p{Cf}\p{M}]")
_REPEATS = regex.compile(r"(\w)\1+")


def gaps(text: str) -> Jumps:
    """For each place where a gap can begin, the places where the word may go on, with the gap's kind."""
    found = defaultdict(list)
    for run in _NOISE.finditer(text):
        start, end = run.span()
        # Digits and emoji are noise, but may be the word's own characters too.
        stops = (
            [*(sign.start() for sign in _VISIBLE.finditer(text, start, end)), end]
            if end - start > 1
            else [end]
        )
        for index, stop in enumerate(stops):
            if start < stop and index <= MOST_NOISE:
                found[start].append((stop, "noise"))
            if start < stop < end and not text[stop - 1].isspace():
                found[stop] += [(later, "noise") for later in stops[index + 1 : index + 1 + MOST_NOISE]]
    for run in _REPEATS.finditer(text):
        start, end = run.span()
        for place in range(start + 1, min(start + 1 + MOST_DOUBLED, end)):
            found[place].append((end, "repeat"))
    return found
