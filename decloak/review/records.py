"""What people and the store say about comments, as the `.decisions` and `.alerts` topics hold it."""

import uuid
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from decloak.feedback import RejectedRewrite
from pipeline.records import Action, Label, Record, Source, now_ms

Reason = Literal["review", "appeal", "spot_check"]


def new_key() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision(Record):
    """`action` is what should now be done with the comment, in an undo too."""

    id: str
    item: str
    decision: str = field(default_factory=new_key)
    action: Action
    previous_action: Action
    label: Label | None = None
    rejected: tuple[RejectedRewrite, ...] = ()
    note: str | None = None
    moderator: str
    decided_at: int = field(default_factory=now_ms)
    reason: Reason | None = None  # why the item was queued, if it was
    replaces: str | None = None
    undoes: str | None = None
    text: str | None
    source: Source | None
    meta: dict[str, Any]

    def without_content(self) -> Self:
        """Enough to enforce it, when the comment has been erased or is too large to publish."""
        return replace(self, text=None, meta={}, note=None, rejected=())


@dataclass(frozen=True, slots=True, kw_only=True)
class Appeal(Record):
    id: str
    item: str
    appeal: str = field(default_factory=new_key)
    reason: str
    against: str | None  # the decision, or None if the verdict itself is appealed
    filed_by: str
    appealed_at: int = field(default_factory=now_ms)


@dataclass(frozen=True, slots=True, kw_only=True)
class RepeatOffender(Record):
    kind: Literal["repeat_offender"] = "repeat_offender"
    alert: str = field(default_factory=new_key)
    state: Literal["raised", "cleared"] = "raised"
    author: str
    strikes: int
    first_at: int
    last_at: int


@dataclass(frozen=True, slots=True, kw_only=True)
class PileOn(Record):
    kind: Literal["pile_on"] = "pile_on"
    alert: str = field(default_factory=new_key)
    state: Literal["raised", "ended"] = "raised"
    thread: str
    comments: int
    abusive: int
    usual_rate: float
    first_at: int
    last_at: int
