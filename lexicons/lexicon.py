"""A loaded lexicon, and what one file gives towards it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

NEUTRAL = "neutral"
CATEGORIES = ("insult", "slur", "profanity", "sexual", "threat", NEUTRAL)
DOMAINS = ("general", "race", "gender", "region", "religion", "sexuality", "disability")
MAX_WORD_LENGTH = 32


class LexiconError(ValueError):
    """A lexicon file that cannot be used. The message names the file and the line."""

    @classmethod
    def at(cls, path: Path, place: str, problem: str) -> Self:
        return cls(f"{path}, {place}: {problem}")


@dataclass(frozen=True, slots=True)
class Entry:
    """A proto-word: the plain spelling that its disguises are restored to."""

    word: str
    category: str = "insult"
    domain: str = "general"
    severity: int = 2
    aliases: tuple[str, ...] = ()
    ordinary: bool = False  # also an everyday word (菊花), so no evidence of abuse by itself


@dataclass(frozen=True, slots=True)
class Allowed:
    """A harmless phrase, inside which nothing is matched."""

    phrase: str


@dataclass(frozen=True, slots=True)
class Listed:
    """An entry as a file gives it."""

    entry: Entry
    replaces: bool  # a table row replaces an earlier entry for its word, and a plain word does not
    says_ordinary: bool = False  # whether the file settles `ordinary`, either way


class Problem(NamedTuple):
    place: str  # "line 7", or "item 7" in JSON
    cause: str


@dataclass(slots=True)
class WordList:
    """What one file holds."""

    path: Path
    form: str
    items: list[Listed | Allowed] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    columns: dict[str, str | None] = field(default_factory=dict)  # what each was read as, if anything


@dataclass(frozen=True, slots=True)
class Lexicon:
    entries: tuple[Entry, ...]
    allowed: tuple[str, ...]
    version: str
    crowded: frozenset[str] = frozenset()  # words among so many others that chance matches add up
