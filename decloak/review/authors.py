"""Authors' records. A strike is an abusive comment that no moderator has overturned."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, delete, func, select

from decloak.review import unpublished
from decloak.review.counts import DAY_MS
from decloak.review.database import upsert
from decloak.review.records import RepeatOffender
from decloak.review.settings import ReviewSettings
from decloak.review.tables import items, offenders
from pipeline.records import now_ms


def _earliest(settings: ReviewSettings) -> int:
    return now_ms() - round(settings.offender_days * DAY_MS)


def recount(
    connection: Connection, names: Collection[str], settings: ReviewSettings, alert: bool = True
) -> None:
    """Raise an alert for each who now has enough strikes, and clear it for each who no longer has."""
    if not names:
        return
    before = {
        row.author: row for row in connection.execute(select(offenders).where(offenders.c.author.in_(names)))
    }
    tally = select(
        items.c.author,
        func.count(items.c.comment_id.distinct()).label("strikes"),  # a comment's edits count once
        func.min(items.c.stored_at).label("first_at"),
        func.max(items.c.stored_at).label("last_at"),
    ).where(items.c.author.in_(names), items.c.strike, items.c.stored_at >= _earliest(settings))
    after = {row.author: row._asdict() for row in connection.execute(tally.group_by(items.c.author))}
    upsert(connection, offenders, list(after.values()))
    if clean := before.keys() - after.keys():
        connection.execute(delete(offenders).where(offenders.c.author.in_(clean)))
    if not alert:
        return
    for name in sorted(before.keys() | after.keys()):
        now = after.get(name) or before[name]._asdict() | {"strikes": 0}
        was_listed = name in before and before[name].strikes >= settings.offender_strikes
        if was_listed != (now["strikes"] >= settings.offender_strikes):
            record = RepeatOffender(**now, state="cleared" if was_listed else "raised")
            unpublished.add(connection, "alerts", name, record)


def expire_strikes(connection: Connection, settings: ReviewSettings, most: int) -> int:
    aged = select(offenders.c.author).where(offenders.c.first_at < _earliest(settings)).limit(most)
    names = connection.scalars(aged).all()
    recount(connection, names, settings)
    return len(names)


def repeat_offenders(connection: Connection, settings: ReviewSettings, limit: int) -> list[dict[str, Any]]:
    worst = offenders.c.strikes.desc(), offenders.c.last_at.desc()
    listed = select(offenders).where(offenders.c.strikes >= settings.offender_strikes).order_by(*worst)
    return [row._asdict() for row in connection.execute(listed.limit(limit))]


def record_of(connection: Connection, item: Any, settings: ReviewSettings) -> dict[str, Any]:
    """Of the author's other comments: counting this one would tell a spot check's verdict."""
    others = select(func.count(items.c.comment_id.distinct())).where(
        items.c.author == item.author,
        items.c.comment_id != item.comment_id,
        items.c.stored_at >= _earliest(settings),
    )
    cleared = others.where(~items.c.strike, items.c.decision.is_not(None))
    return {
        "name": item.author,
        "strikes": connection.scalar(others.where(items.c.strike)),
        "allowed_by_moderators": connection.scalar(cleared),
        "days": settings.offender_days,
    }
