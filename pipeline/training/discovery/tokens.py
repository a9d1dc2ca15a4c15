"""Cutting folded text into words, and listing the runs of them that could be one new word."""

from collections.abc import Iterator

import regex

from pipeline.text.words import segments

MOST_PARTS = 5  # of a Chinese surface: characters, emoji, and runs of letters
LONGEST_LATIN = 24

_LATIN = r"[a-z0-9$@]++(?:[!|*_'’-]{1,3}+[a-z0-9$@]++)*+"
_TOKEN = regex.compile(
    rf"(?P<han>\p{{Han}}+)|(?P<latin>{_LATIN})|(?P<emoji>\p{{Extended_Pictographic}})\ufe0f?"
)
_LAST = regex.compile(r"(?r)(?:[a-z0-9$@'’]+|[^ ]) *$")
_FIRST = regex.compile(r" *(?:[a-z0-9$@'’]+|[^ ])")
_READ_ON = frozenset("abcdefghijklmnopqrstuvwxyz0123456789$@'’ ")  # a neighbour may be more than this
_WORDLIKE = regex.compile(r"[\p{Han}a-z]|\p{Extended_Pictographic}.*\p{Extended_Pictographic}")
_QUANTITY = regex.compile(r"(?<![a-z0-9$@!*])\$?\d{2,}[a-z]{0,2}(?![a-z0-9$@!*])")
_GOES_ON = regex.compile(r"[a-z0-9$@]|[!|*_'’-]{1,3}[a-z0-9$@]")
_WENT_ON = regex.compile(r"(?<=[a-z0-9$@][!|*_'’-]{0,3})")

Word = tuple[int, int, int]  # its start, its end and its number of parts


def is_latin(text: str) -> bool:
    return text.replace("’", "").isascii()


def words_of(text: str) -> list[Word]:
    words = []
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if token.lastgroup == "han":
            for segment in segments(token[0]):
                words.append((start, start + len(segment), len(segment)))
                start += len(segment)
        elif end - start <= LONGEST_LATIN:
            words.append((start, end, 1))
    return words


def surfaces_of(text: str, words: list[Word]) -> Iterator[str]:
    """An English word or two, or a few touching Chinese ones. The segmenter cuts a new word into pieces."""
    for first, (start, end, parts) in enumerate(words):
        if end - start > 1:
            yield text[start:end]
        for following, further, more in words[first + 1 : first + MOST_PARTS]:
            parts += more
            if following == end and parts <= MOST_PARTS:
                end = further
                yield text[start:end]
                continue
            if parts == 2 and text[end:following] == " " and text[start:further].isascii():
                yield text[start:further]
            break


def is_wordlike(surface: str) -> bool:
    """Not a number, nor one emoji, nor one sign over and over."""
    if _QUANTITY.search(surface):
        return False
    return bool(_WORDLIKE.search(surface)) and len(set(surface) - {"\ufe0f", " "}) > (len(surface) > 2)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a stretch cuts no Latin word."""
    if text[start].isascii() and _WENT_ON.match(text, start):
        return False
    return not (text[end - 1].isascii() and _GOES_ON.match(text, end))


def neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    """The character or Latin word on each side, or an empty string at an edge."""
    left, right = text[start - 1 : start], text[end : end + 1]
    if not (left in _READ_ON or right in _READ_ON):
        return left, right
    before = _LAST.search(text[max(start - LONGEST_LATIN, 0) : start])
    after = _FIRST.match(text, end)
    return before[0].strip() if before else "", after[0].strip() if after else ""
