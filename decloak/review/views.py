"""What the API shows of the store: an item with its context, a comment's history, and progress."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from decloak.review import authors, counts, decisions, quality, queue, tables, threads, unpublished
from decloak.review.errors import Unknown
from decloak.review.items import blinded, indexable, text_at
from decloak.review.records import Decision
from decloak.review.settings import ReviewSettings
from decloak.review.tables import events, items
from pipeline.records import Verdict, now_ms

QUALITY_DAYS = 7
EARLIER_COMMENTS = 3
MOST_EDITS = 200

View = dict[str, Any]


def listed(entry: Row[Any]) -> View:
    verdict = Verdict.from_json(entry.verdict)
    is_held = entry.held_until > now_ms()
    return {
        "item": entry.key,
        "kind": queue.kind_of(entry.rank),
        "verdict": (blinded(verdict) if entry.reason == "spot_check" else verdict).to_dict(),
        "posted_at": entry.posted_at,
        "holder": entry.holder if is_held else None,
        "held_until": entry.held_until if is_held else None,
    }


def in_context(connection: Connection, entry: Row[Any], settings: ReviewSettings) -> View:
    """All that a moderator needs to decide."""
    standing = decisions.find(connection, entry.decision)
    appeals = decisions.appeals_on(connection, entry.number)
    edits = items.c.comment_id == entry.comment_id, items.c.number != entry.number
    author = thread = None
    if entry.author:
        theirs = items.c.author == entry.author, items.c.strike, items.c.comment_id != entry.comment_id
        earlier = _latest(connection, theirs, items.c.stored_at, EARLIER_COMMENTS)
        author = authors.record_of(connection, entry, settings) | {"earlier": earlier}
    if entry.thread:
        thread = {"name": entry.thread, "pile_on": threads.has_pile_on(connection, entry.thread)}
    return listed(entry) | {
        "parent": _parent(connection, entry, settings),
        "author": author,
        "thread": thread,
        "edits": _latest(connection, edits, items.c.number, EARLIER_COMMENTS),
        "decision": standing.to_dict() if standing else None,
        "appeals": [each.to_dict() for each in appeals if each.against == entry.decision],
    }


def _parent(connection: Connection, entry: Row[Any], settings: ReviewSettings) -> View | None:
    """`given` is what the parent field holds: an id, or on some platforms the parent's text itself."""
    if entry.parent is None:
        return None
    given = text_at(Verdict.from_json(entry.verdict), settings.parent_field) or entry.parent
    found = _latest(connection, [items.c.comment_id == entry.parent], items.c.number, 1)
    return {"given": given, "text": None} | (found[0] if found else {})


def _latest(
    connection: Connection, conditions: Sequence[ColumnElement[bool]], order: ColumnElement[int], limit: int
) -> list[View]:
    joined = select(items, tables.queue.c.reason).outerjoin(
        tables.queue, tables.queue.c.item == items.c.number
    )
    found = []
    for row in connection.execute(joined.where(*conditions).order_by(order.desc()).limit(limit)):
        verdict = Verdict.from_json(row.verdict)
        found.append(
            {
                "id": verdict.id,
                "text": verdict.text,
                "author": row.author,
                "posted_at": row.posted_at,
                "action": "review" if row.reason == "spot_check" else row.action,
                "decided": row.decision is not None,
            }
        )
    return found


def comments_of(connection: Connection, author: str | None, thread: str | None, limit: int) -> list[View]:
    """The latest stored comments of an author, or else of a thread."""
    if author:
        return _latest(connection, [items.c.author == indexable(author)], items.c.stored_at, limit)
    return _latest(connection, [items.c.thread == indexable(thread or "")], items.c.posted_at, limit)


def history(connection: Connection, comment_id: str) -> View:
    own = select(items).where(items.c.comment_id == indexable(comment_id))
    rows = connection.execute(own.order_by(items.c.number.desc()).limit(MOST_EDITS)).all()[::-1]
    if not rows:
        raise Unknown("unknown_comment", "no comment with this id is stored; most allowed ones are not")
    texts, verdicts, made, appeals = [], [], [], []
    for row in rows:
        waiting = queue.entry(connection, row.number)
        texts.append(
            {
                "item": row.key,
                "action": row.action,
                "decision": row.decision,
                "queued": waiting.reason if waiting else None,
                "author": row.author,
                "thread": row.thread,
            }
        )
        records = [*decisions.records_on(connection, row.number, "verdict"), row.verdict]
        verdicts += [Verdict.from_json(record).to_dict() | {"item": row.key} for record in records]
        made += [each.to_dict() for each in decisions.decisions_on(connection, row.number)]
        appeals += [each.to_dict() for each in decisions.appeals_on(connection, row.number)]
    return {
        "id": comment_id,
        "items": texts,
        "verdicts": sorted(verdicts, key=lambda each: each["processed_at"]),
        "decisions": sorted(made, key=lambda each: each["decided_at"]),
        "appeals": sorted(appeals, key=lambda each: each["appealed_at"]),
    }


def standing_decisions(connection: Connection, keys: Sequence[str]) -> dict[str, View]:
    joined = select(items.c.key, events.c.record).join_from(items, events, events.c.key == items.c.decision)
    rows = connection.execute(joined.where(items.c.key.in_(keys)))
    return {key: Decision.from_json(record).to_dict() for key, record in rows}


def progress(connection: Connection, moderator: str, since: int) -> View:
    waiting, done = queue.pending(connection), counts.since(connection, since)
    return {
        "pending": sum(waiting.values()),
        "kinds": waiting,
        "held": queue.held(connection),
        "skipped": queue.skipped(connection, moderator),
        "decided": done["decided"],
        "decided_by_you": done[f"decided:{moderator}"],
        "unpublished": unpublished.waiting(connection),
        "pile_ons": sum(each.state == "raised" for each in threads.latest_pile_ons(connection, 100)),
    }


def live_quality(connection: Connection) -> View:
    recent = counts.since(connection, now_ms() - QUALITY_DAYS * counts.DAY_MS)
    return {"days": QUALITY_DAYS, **quality.estimate(recent)}
