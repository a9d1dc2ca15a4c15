"""Normalising text one character for one, so that offsets stay true."""

import re
import unicodedata
from collections.abc import Callable

from opencc import OpenCC

from pipeline.text.memo import Memo

CHARACTERS_KEPT = 20_000  # of Unicode's million, which a flood of junk would fill

_simplify = OpenCC("t2s").convert
_LATIN_NAME = re.compile(r"(?:LATIN|INDICATOR SYMBOL) .*?LETTER (?:SMALL CAPITAL |DOTLESS )?([A-Z])\b")


def _table(convert: Callable[[str], str]) -> Memo[int, str]:
    """For `str.translate`. A character that would become several stays as it is."""

    def one_for_one(code: int) -> str:
        converted = convert(chr(code))
        return converted if len(converted) == 1 else chr(code)

    return Memo(one_for_one, CHARACTERS_KEPT)


def _plain(character: str) -> str:
    return _simplify(character) if unicodedata.category(character) == "Lo" else character.lower()


def _unstyled(character: str) -> str:
    compatible = unicodedata.normalize("NFKC", character)
    if len(compatible) == 1 and compatible.isalnum():
        character = compatible
    letter = _LATIN_NAME.search(unicodedata.name(character, ""))
    return _plain(letter[1] if letter else character)


_PLAIN, _UNSTYLED = _table(_plain), _table(_unstyled)


def plain(text: str) -> str:
    """Lower case and simplified script: the differences that are no disguise."""
    return text.translate(_PLAIN)


def fold(text: str) -> str:
    """`plain`, with full-width, styled and accented letters made ordinary too."""
    return text.translate(_UNSTYLED)
