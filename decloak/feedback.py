"""Moderators' corrections, as the `.feedback` topic holds them, and their export for training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import structlog
from pydantic_core import to_json

from agents.reading import read_all
from agents.settings import StreamSettings
from agents.topics import Topics
from pipeline.comments import decode_json
from pipeline.errors import BadRecord
from pipeline.records import MAX_CHARACTERS, Label, Record, now_ms

log = structlog.get_logger()

MAX_REJECTED = 100
TYPED = "page:"  # starts the id of a comment that was typed into the page


@dataclass(frozen=True, slots=True)
class RejectedRewrite:
    start: int
    end: int
    word: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Feedback(Record):
    """The right label, rewrites that were wrong, or both.

    In JSON, `extra` stands beside the other fields. It holds whatever else the sender gave, and the
    `decision` that a correction came from, or that it `withdraws`.
    """

    id: str
    text: str
    label: Label | None = None
    rejected: tuple[RejectedRewrite, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    created_at: int = field(default_factory=now_ms)
    extra: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.label is None and not self.rejected and "withdraws" not in self.extra:
            raise ValueError("give a `label`, or rewrites as `rejected`")
        if len(self.rejected) > MAX_REJECTED:
            raise ValueError(f"one correction rejects at most {MAX_REJECTED} rewrites")
        if not all(0 <= rewrite.start < rewrite.end <= len(self.text) for rewrite in self.rejected):
            raise ValueError("a rejected rewrite lies outside the text")

    def to_dict(self) -> dict[str, Any]:
        own = Record.to_dict(self)
        del own["extra"]
        return own | self.extra

    def to_json(self) -> bytes:
        return to_json(self.to_dict())

    @classmethod
    def from_json(cls, data: bytes | str) -> Self:
        try:
            given = decode_json(data)
        except BadRecord as fault:
            raise BadRecord("bad_record", fault.detail) from None
        if isinstance(given, dict):
            known = {each.name for each in fields(cls)} - {"extra"}
            data = to_json(given | {"extra": {key: given[key] for key in given if key not in known}})
        return super(Feedback, cls).from_json(data)


async def read_feedback(settings: StreamSettings) -> list[Feedback]:
    """Oldest first."""
    found = []
    async for records in read_all(settings, Topics.of(settings).feedback):
        for record in records:
            try:
                found += [Feedback.from_json(record.value)] if record.value is not None else []
            except BadRecord as fault:
                log.warning(
                    "feedback skipped", partition=record.partition, offset=record.offset, why=fault.detail
                )
    return sorted(found, key=lambda feedback: feedback.created_at)


def _by_comment(corrections: Sequence[Feedback]) -> Iterable[list[Feedback]]:
    """Without those that were undone. A text that was typed twice is one comment, under two ids."""
    withdrawn = {str(each.extra["withdraws"]) for each in corrections if "withdraws" in each.extra}
    comments: dict[tuple[str, str], list[Feedback]] = {}
    for each in corrections:
        undone = "decision" in each.extra and str(each.extra["decision"]) in withdrawn
        if (each.label or each.rejected) and not undone:
            comments.setdefault((TYPED if each.id.startswith(TYPED) else each.id, each.text), []).append(each)
    return comments.values()


def _rejections(own: Sequence[Feedback]) -> list[dict[str, Any]]:
    return [
        {
            "start": each.start,
            "end": each.end,
            "surface": own[0].text[each.start : each.end],
            "word": each.word,
        }
        for each in dict.fromkeys(rewrite for correction in own for rewrite in correction.rejected)
    ]


def export_rows(corrections: Sequence[Feedback]) -> list[dict[str, Any]]:
    """A row for each comment that `decloak adapt` can read. Its latest label stands, if it has one."""
    rows = []
    for own in _by_comment(corrections):
        text = own[-1].text
        if text.strip() and len(text) <= MAX_CHARACTERS:
            label = next((each.label for each in reversed(own) if each.label), None)
            row: dict[str, Any] = {"id": own[-1].id, "text": text, "label": label}
            row |= {"rejected": rejected} if (rejected := _rejections(own)) else {}
            row |= {key: value for each in own for key, value in each.extra.items() if key != "decision"}
            rows.append(row)
    return rows


def labelled_rows(corrections: Sequence[Feedback]) -> list[dict[str, Any]]:
    """The labels alone, in columns that a table can hold."""
    rows = export_rows(corrections)
    return [{key: row[key] for key in ("id", "text", "label")} for row in rows if row["label"]]


def rejected_rows(corrections: Sequence[Feedback]) -> list[dict[str, Any]]:
    """Each wrong rewrite once, for whoever keeps the allow list."""
    return [
        {"id": own[-1].id, "text": own[-1].text, "surface": rewrite["surface"], "word": rewrite["word"]}
        for own in _by_comment(corrections)
        for rewrite in _rejections(own)
    ]
