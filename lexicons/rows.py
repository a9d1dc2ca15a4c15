"""Turns the cells of one row into an entry or an allowed phrase. Faults are ValueErrors."""

import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache

from lexicons.lexicon import CATEGORIES, DOMAINS, MAX_WORD_LENGTH, NEUTRAL, Allowed, Entry, Listed

ALLOW = "allow"
ALLOW_MARK = "!"

_DEFAULT = Entry("")
_YES = ("yes", "y", "true", "1", "x", "是")
_NO = ("no", "n", "false", "0", "", "否")
# Taken for a user's own category, any of these would mark a harmless word as abuse.
_HARMLESS = {"中性": NEUTRAL} | dict.fromkeys(
    ("allowed", "allowlist", "whitelist", "exceptions", "允许", "白名单"), ALLOW
)
_LEVELS = {
    name: str(level)
    for level, names in enumerate(["low mild 低", "medium moderate strong 中", "high severe 高"], 1)
    for name in names.split()
}
_SPACED_HAN = re.compile("[\u4e00-\u9fff] [\u4e00-\u9fff]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")  # these come along when a word is pasted from a page


def parse_row(cells: Mapping[str, str]) -> Listed | Allowed:
    """A row that has no column but the word's is a plain word."""
    row = {column: plain(cell) for column, cell in cells.items()}
    word = row.get("word", "")
    category = row.get("category") or _DEFAULT.category
    category = _label("category", _HARMLESS.get(category, category), (*CATEGORIES, ALLOW))
    if category == ALLOW or word.startswith(ALLOW_MARK):
        return Allowed(checked(word.removeprefix(ALLOW_MARK).strip()))
    aliases = set(map(plain, re.split("[|,;、｜，；\n]", cells.get("aliases", "")))) - {"", word}
    entry = Entry(
        word=checked(word),
        category=category,
        domain=_label("domain", row.get("domain") or _DEFAULT.domain, DOMAINS),
        severity=_severity(row.get("severity", ""), category),
        aliases=tuple(sorted(map(checked, aliases))),
        ordinary=_ordinary(row.get("ordinary", "")),
    )
    return Listed(entry, replaces=len(row) > 1, says_ordinary=bool(row.get("ordinary")))


def is_category(name: str) -> bool:
    return plain(name) in (*CATEGORIES, ALLOW, *_HARMLESS)


def plain(cell: str) -> str:
    """Lower case, ordinary letter widths and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", cell)).lower().split())


def checked(word: str) -> str:
    if not word:
        raise ValueError("the word is missing")
    if any(unicodedata.category(character) in ("Cc", "Cs") or character == "\ufffd" for character in word):
        raise ValueError("the word holds a control or damaged character; save the file as UTF-8 text")
    if _SPACED_HAN.search(word):
        raise ValueError("a space between Chinese characters; give each word its own line, written plainly")
    if len(word) > MAX_WORD_LENGTH:
        raise ValueError(f"a word has at most {MAX_WORD_LENGTH} characters, and this has {len(word)}")
    return word


@lru_cache(maxsize=256)
def _label(column: str, value: str, known: tuple[str, ...]) -> str:
    """Users may coin labels, but `nuetral` must not turn a group's name into abuse."""
    if value not in known and (meant := get_close_matches(value, known, n=1, cutoff=0.8)):
        raise ValueError(f"unknown {column} {value!r}; did you mean {meant[0]!r}?")
    if not re.fullmatch(r"[^\W\d][\w -]{0,31}", value):
        raise ValueError(f"the {column} must be a short name such as {known[0]!r}, not {value[:40]!r}")
    return value


def _severity(value: str, category: str) -> int:
    if value in ("", "-", "n/a", "nan"):
        return 0 if category == NEUTRAL else _DEFAULT.severity
    levels = ("0",) if category == NEUTRAL else ("1", "2", "3")
    level = _LEVELS.get(value) or re.sub(r"[.,]0+$", "", value)  # a column with gaps is exported as 2.0
    if level not in levels:
        raise ValueError(f"the severity is 1, 2 or 3, or 0 for a {NEUTRAL} word, not {value[:40]!r}")
    return int(level)


def _ordinary(value: str) -> bool:
    if value not in _YES + _NO:
        raise ValueError(f"ordinary is yes or no, not {value[:40]!r}")
    return value in _YES
