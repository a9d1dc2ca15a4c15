"""A loaded lexicon."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

NEUTRAL = "neutral"
CATEGORIES = ("insult", "slur", "profanity", "sexual", "threat", NEUTRAL)
DOMAINS = ("general", "race", "gender", "region", "religion", "sexuality", "disability")
MAX_WORD_LENGTH = 32


class LexiconError(ValueError):
    """A lexicon file that cannot be used. The message names the file and the line."""

    @classmethod
    def at(cls, path: Path, number: int, problem: str) -> Self:
        return cls(f"{path}, line {number}: {problem}")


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
class Lexicon:
    entries: tuple[Entry, ...]
    allowed: tuple[str, ...]
    version: str
