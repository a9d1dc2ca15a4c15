"""Deleting: on request, and when the retention time has passed."""

from collections.abc import Sequence
from typing import Any, Literal

import orjson
from sqlalchemy import Connection, Row, Table, delete, exists, select, update

from decloak.review import authors, counts, proposals, queue, tables
from decloak.review.database import upsert
from decloak.review.items import digest, indexable, name_at, posted_at
from decloak.review.records import Decision
from decloak.review.settings import ReviewSettings
from decloak.review.tables import corrections, events, forgotten, items, unpublished
from pipeline.records import Verdict, now_ms

Subject = Literal["comment", "author"]

BATCH = 500  # rows a transaction, so that moderators are not held up
SPOT_CHECK_MS = 7 * counts.DAY_MS
IDLE_THREAD_MS = 14 * counts.DAY_MS

_ITEMS = select(items.c.number, items.c.comment_id, items.c.author).limit(BATCH)


def forget(connection: Connection, subject: Subject, name: str, settings: ReviewSettings) -> int:
    """Erase up to BATCH items, and return how many. Call it until it returns 0."""
    name = indexable(name)
    column = items.c.comment_id if subject == "comment" else items.c.author
    rows = connection.execute(_ITEMS.where(column == name)).all()
    comment_ids = {row.comment_id for row in rows} | ({name} if subject == "comment" else set())
    digests = {digest(subject, name), *(digest("comment", each) for each in comment_ids)}
    upsert(connection, forgotten, [{"digest": each, "forgotten_at": now_ms()} for each in digests])

    _delete_items(connection, rows)
    proposals.erase_examples(connection, comment_ids, name if subject == "author" else None)
    connection.execute(delete(corrections).where(corrections.c.comment_id.in_(comment_ids)))
    for row in connection.execute(
        select(unpublished).where(unpublished.c.subject.in_({*comment_ids, name}))
    ).all():
        this = unpublished.c.number == row.number
        if row.topic == "decisions" and row.subject in comment_ids:  # it must still be enforced
            bare = Decision.from_json(row.value).without_content()
            connection.execute(update(unpublished).where(this).values(value=bare.to_json()))
        elif row.subject in comment_ids if row.topic == "feedback" else _is_about(row, subject, name):
            connection.execute(delete(unpublished).where(this))
    authors.recount(
        connection, {row.author for row in rows if row.author}, settings, alert=subject == "comment"
    )
    return len(rows)


def _is_about(row: Row[Any], subject: Subject, name: str) -> bool:
    """Whether it is an alert on the author. A thread may have the same name."""
    if (row.topic, subject, row.subject) != ("alerts", "author", name):
        return False
    return orjson.loads(row.value)["kind"] == "repeat_offender"


def not_forgotten(
    connection: Connection, verdicts: Sequence[Verdict], settings: ReviewSettings
) -> list[Verdict]:
    """Without those posted before their comment or author was erased. What an author posts later is new."""
    if connection.scalar(select(forgotten.c.digest).limit(1)) is None:
        return list(verdicts)
    digests = [
        (digest("comment", indexable(each.id)), digest("author", name_at(each, settings.author_field) or ""))
        for each in verdicts
    ]
    found = select(forgotten).where(forgotten.c.digest.in_({each for pair in digests for each in pair}))
    times = {row.digest: row.forgotten_at for row in connection.execute(found)}
    return [
        verdict
        for verdict, pair in zip(verdicts, digests, strict=True)
        if all(posted_at(verdict) > times.get(each, -1) for each in pair)
    ]


def expire(connection: Connection, settings: ReviewSettings) -> int:
    """Delete some of what has aged and waits for no one. Call it until it returns 0."""
    now = now_ms()
    connection.execute(delete(tables.skips).where(tables.skips.c.until < now))
    stale = queue.page(connection, queue.Filters(kind="spot_check"), BATCH)
    queue.dequeue(connection, [row.number for row in stale if row.touched_at < now - SPOT_CHECK_MS])
    deleted = authors.expire_strikes(connection, settings, BATCH)
    deleted += _delete_some(connection, tables.threads, "touched_at", now - IDLE_THREAD_MS)
    if not settings.retention_days:
        return deleted

    cutoff = now - round(settings.retention_days * counts.DAY_MS)
    queued = exists().where(tables.queue.c.item == items.c.number)
    rows = connection.execute(_ITEMS.where(items.c.touched_at < cutoff, ~queued)).all()
    _delete_items(connection, rows)
    authors.recount(connection, {row.author for row in rows if row.author}, settings)
    deleted += len(rows)
    deleted += _delete_some(connection, corrections, "created_at", cutoff)
    proposals.expire(connection, cutoff)
    deleted += _delete_some(connection, tables.pile_ons, "last_at", cutoff)
    if connection.scalar(select(tables.positions.c.topic).limit(1)) is None:  # no Kafka will ever take them
        deleted += _delete_some(connection, unpublished, "created_at", cutoff)
    return deleted


def _delete_some(connection: Connection, table: Table, time: str, cutoff: int) -> int:
    (key,) = table.primary_key
    aged = select(key).where(table.c[time] < cutoff).limit(BATCH)
    return connection.execute(delete(table).where(key.in_(aged))).rowcount


def _delete_items(connection: Connection, rows: Sequence[Row[Any, Any, Any]]) -> None:
    numbers = [row.number for row in rows]
    queue.dequeue(connection, numbers)
    connection.execute(delete(events).where(events.c.item.in_(numbers)))
    connection.execute(delete(items).where(items.c.number.in_(numbers)))
