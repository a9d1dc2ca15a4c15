"""What passes between the stages, and its JSON form."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple, Self

from pydantic import TypeAdapter, ValidationError

from pipeline.errors import BadRecord

MAX_CHARACTERS = 10_000
OPEN = "none"  # the cloak of a word that is written openly

Label = Literal["normal", "offensive", "hate"]
Action = str  # one of ACTIONS, or a further one that the policy names
LABELS: tuple[Label, ...] = ("normal", "offensive", "hate")
HARMS = ("threat", "doxxing", "sexual")
ACTIONS: tuple[Action, ...] = ("allow", "review", "block")  # from the mildest to the harshest


def now_ms() -> int:
    return time.time_ns() // 1_000_000


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A record that is written to a topic or a file."""

    schema: Literal[1] = 1

    def to_dict(self) -> dict[str, Any]:
        return _adapter(type(self)).dump_python(self, mode="json")

    def to_json(self) -> bytes:
        return _adapter(type(self)).dump_json(self)

    @classmethod
    def from_json(cls, data: bytes | str) -> Self:
        try:
            return _adapter(cls).validate_json(data)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, first["loc"])) or "record"
            raise BadRecord("bad_record", f"not a {cls.__name__} record: {place}: {first['msg']}") from None


@dataclass(frozen=True, slots=True)
class Source:
    """Where on Kafka a comment was read."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    replay: str | None = None


@dataclass(frozen=True, slots=True)
class Comment:
    id: str
    text: str
    meta: dict[str, Any] = field(default_factory=dict)
    source: Source | None = None


class Candidate(NamedTuple):
    """A stretch of text that may be `word`. It carries all that the filter needs of the lexicon."""

    start: int
    end: int
    word: str
    tricks: tuple[str, ...]  # the kind of each disguise in it; none if it is written openly
    category: str
    severity: int
    prior: float = 0.0  # log odds, below zero for a word among so many that chance matches add up

    @property
    def cloak(self) -> str:
        kinds = set(self.tricks) - {"alias"} or set(self.tricks) or {OPEN}  # how an alias works says more
        return kinds.pop() if len(kinds) == 1 else "mixed"


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    surface: str
    word: str
    cloak: str
    category: str
    severity: int
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Matched(Record):
    """The match stage's output."""

    comment: Comment
    candidates: tuple[Candidate, ...]
    unassessed: str | None
    lexicon: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Unveiled(Record):
    """The filter stage's output."""

    id: str
    text: str
    unveiled: str
    spans: tuple[Span, ...]
    language: str
    unassessed: str | None
    versions: dict[str, str]
    source: Source | None
    processed_at: int
    meta: dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict(Unveiled):
    """The classify stage's output."""

    label: Label | None
    scores: dict[str, float] | None
    domain: str | None
    action: Action
    rule: str
    harms: dict[str, float] | None = None  # none where the model has learned none
