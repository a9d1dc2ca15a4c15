"""Moderators' corrections, as the `.feedback` topic holds them."""

from dataclasses import dataclass, field
from typing import Any

import structlog

from agents.reading import read_all
from agents.settings import StreamSettings
from agents.topics import Topics
from pipeline.errors import BadRecord
from pipeline.records import Label, Record, now_ms

log = structlog.get_logger()

MAX_REJECTED = 100


@dataclass(frozen=True, slots=True)
class Rewrite:
    start: int
    end: int
    word: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Feedback(Record):
    """The right label, rewrites that were wrong, or both."""

    id: str
    text: str
    label: Label | None = None
    rejected: tuple[Rewrite, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    created_at: int = field(default_factory=now_ms)

    def __post_init__(self) -> None:
        if self.label is None and not self.rejected:
            raise ValueError("give a `label`, or rewrites as `rejected`")
        if len(self.rejected) > MAX_REJECTED:
            raise ValueError(f"one correction rejects at most {MAX_REJECTED} rewrites")
        if not all(0 <= rewrite.start < rewrite.end <= len(self.text) for rewrite in self.rejected):
            raise ValueError("a rejected rewrite lies outside the text")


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


def labelled_rows(corrections: list[Feedback]) -> list[dict[str, Any]]:
    """Rows for `decloak adapt`. A comment's latest label stands."""
    latest = {(each.id, each.text): each.label for each in corrections if each.label}
    return [{"id": id, "text": text, "label": label} for (id, text), label in latest.items()]


def rejected_rows(corrections: list[Feedback]) -> list[dict[str, Any]]:
    """Each wrong rewrite once, for whoever keeps the allow list."""
    wrong = dict.fromkeys((each.id, each.text, rewrite) for each in corrections for rewrite in each.rejected)
    return [
        {"id": id, "text": text, "surface": text[rewrite.start : rewrite.end], "word": rewrite.word}
        for id, text, rewrite in wrong
    ]
