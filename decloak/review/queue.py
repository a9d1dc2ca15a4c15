"""The order of the queue, and the leases that keep two moderators off the same item."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    tuple_,
    update,
)

from decloak.review import counts
from decloak.review.database import upsert
from decloak.review.errors import Conflict
from decloak.review.items import indexable, posted_at, stored_item, stratum
from decloak.review.moderators import SHARED, any_moderators
from decloak.review.records import Reason
from decloak.review.tables import items, queue, skips
from pipeline.records import Verdict, now_ms

Kind = Literal["threat", "appeal", "review", "spot_check"]
KINDS: tuple[Kind, ...] = (
    "threat",
    "appeal",
    "review",
    "spot_check",
)  # in the order that they are handed out
SCORE_STEPS = 10_000
KIND_STEPS = 2 * SCORE_STEPS  # the ranks that each kind takes
SPOT_CHECK_EVERY = 20  # claims, while other work waits
SKIP_MS = counts.HOUR_MS


class Filters(BaseModel):
    kind: Kind | None = None
    label: Literal["normal", "offensive", "hate", "unassessed"] | None = None
    language: Literal["zh", "en", "other"] | None = None
    author: str | None = None
    thread: str | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        found = [_of_kind(self.kind)] if self.kind else []
        for name in ("label", "language"):
            if value := getattr(self, name):
                found.append(queue.c[name] == value)
        for name in ("author", "thread"):
            if value := getattr(self, name):
                found.append(items.c[name] == indexable(value))
        return found


class QueueEntry(NamedTuple):
    item: int
    verdict: Verdict
    reason: Reason
    excluded: str | None = None


def is_threat(verdict: Verdict) -> bool:
    """A threat or doxxing. A checkpoint without harms leaves only the lexicon to go by."""
    if verdict.harms:
        return max(verdict.harms.get("threat", 0), verdict.harms.get("doxxing", 0)) >= 0.5
    return any(span.category == "threat" and span.severity for span in verdict.spans)


def rank(verdict: Verdict, reason: Reason) -> int:
    """Threats, appeals, the rest by score, then spot checks, whose order must not give their scores away."""
    if reason != "review":
        return KINDS.index(reason) * KIND_STEPS
    score = 1 - verdict.scores.get("normal", 0.5) if verdict.scores else 0.5
    steps = round((1 - min(max(score, 0), 1)) * SCORE_STEPS)
    return KINDS.index("threat" if is_threat(verdict) else "review") * KIND_STEPS + steps


def kind_of(rank: int) -> Kind:
    return KINDS[rank // KIND_STEPS]


def _of_kind(kind: Kind) -> ColumnElement[bool]:
    first = KINDS.index(kind) * KIND_STEPS
    return queue.c.rank.between(first, first + KIND_STEPS - 1)


def _counters(verdict: Verdict, rank: int) -> list[str]:
    kind = kind_of(rank)
    return [f"pending:{kind}", *([f"checking:{stratum(verdict)}"] if kind == "spot_check" else [])]


def enqueue(connection: Connection, entries: Sequence[QueueEntry]) -> None:
    rows, added = [], Counter[str]()
    for item, verdict, reason, excluded in entries:
        place = rank(verdict, reason)
        added.update(_counters(verdict, place))
        rows.append(
            {
                "item": item,
                "rank": place,
                "posted_at": posted_at(verdict),
                "reason": reason,
                "label": None if reason == "spot_check" else verdict.label or "unassessed",
                "language": indexable(verdict.language),
                "excluded": excluded,
                "held_until": 0,
            }
        )
    if rows:
        connection.execute(insert(queue), rows)
        counts.add(connection, added)


def dequeue(connection: Connection, numbers: Sequence[int]) -> None:
    """Those of the items that are not queued are passed over."""
    waiting = connection.execute(_entries().where(queue.c.item.in_(numbers))).all()
    removed = Counter(name for row in waiting for name in _counters(Verdict.from_json(row.verdict), row.rank))
    if waiting:
        counts.add(connection, {name: -count for name, count in removed.items()})
        connection.execute(delete(queue).where(queue.c.item.in_(numbers)))
        connection.execute(delete(skips).where(skips.c.item.in_(numbers)))


def _entries() -> Select[Any]:
    own = (column for column in queue.c if column.name != "posted_at")
    joined = select(items, *own).join_from(queue, items, queue.c.item == items.c.number)
    return joined.order_by(queue.c.rank, queue.c.posted_at, queue.c.item)


def _matching(filters: Filters) -> Select[Any]:
    query = _entries().where(*filters.conditions())
    if filters.author or filters.thread:
        # No index has this order, so PostgreSQL sorts their items rather than walk the whole queue for them.
        return query.order_by(None).order_by(queue.c.rank + 0, queue.c.posted_at, queue.c.item)
    return query


def entry(connection: Connection, number: int) -> Row[Any] | None:
    return connection.execute(_entries().where(queue.c.item == number)).first()


def pending(connection: Connection) -> dict[Kind, int]:
    totals = counts.running(connection)
    return {kind: totals[f"pending:{kind}"] for kind in KINDS}


def held(connection: Connection) -> int:
    live = queue.c.holder.is_not(None), queue.c.held_until > now_ms()
    return connection.execute(select(func.count()).where(*live)).scalar_one()


def page(
    connection: Connection, filters: Filters, limit: int, after: Sequence[int] = (), offset: int = 0
) -> Sequence[Row[Any]]:
    """`after` is the rank, time and number of the last entry of the page before."""
    query = _matching(filters).limit(limit).offset(offset)
    if after:
        query = query.where(tuple_(queue.c.rank, queue.c.posted_at, queue.c.item) > tuple(after))
    return connection.execute(query).all()


def is_excluded(connection: Connection, waiting: Row[Any], moderator: str) -> bool:
    return waiting.excluded == moderator and _is_one_person(connection, moderator)


def _is_one_person(connection: Connection, moderator: str) -> bool:
    """Until moderators have keys, everyone goes by one name, and an appeal could go to no other."""
    return moderator not in SHARED or any_moderators(connection)


def claim(connection: Connection, moderator: str, filters: Filters, seconds: float) -> Row[Any] | None:
    now = now_ms()
    skipped = exists().where(
        skips.c.moderator == moderator, skips.c.item == queue.c.item, skips.c.until > now
    )
    free = _matching(filters).where(queue.c.held_until <= now, ~skipped).limit(1)
    if _is_one_person(connection, moderator):
        free = free.where(or_(queue.c.excluded.is_(None), queue.c.excluded != moderator))
    first = connection.execute(free).first()
    if first is None:
        return None
    counts.add(connection, {"claims": 1})
    if kind_of(first.rank) == "review" and counts.running(connection)["claims"] % SPOT_CHECK_EVERY == 0:
        first = connection.execute(free.where(_of_kind("spot_check"))).first() or first
    return lease(connection, first.number, moderator, now + round(seconds * 1000))


def lease(connection: Connection, number: int, moderator: str | None, until: int) -> Row[Any]:
    connection.execute(update(queue).where(queue.c.item == number).values(holder=moderator, held_until=until))
    return connection.execute(_entries().where(queue.c.item == number)).one()


def require_open_to(connection: Connection, waiting: Row[Any], moderator: str) -> None:
    if waiting.holder != moderator and waiting.held_until > now_ms():
        raise Conflict("held", f"{waiting.holder} holds this item")
    if is_excluded(connection, waiting, moderator):
        raise Conflict(
            "own_decision", "this is an appeal of your decision, so another moderator must hear it"
        )


def hold(connection: Connection, key: str, moderator: str, seconds: float) -> Row[Any]:
    """Renew a lease, or take a chosen item that no one holds."""
    waiting = entry(connection, stored_item(connection, key).number)
    if waiting is None:
        raise Conflict("not_queued", "this item is not in the queue; it may have been decided")
    require_open_to(connection, waiting, moderator)
    return lease(connection, waiting.number, moderator, now_ms() + round(seconds * 1000))


def release(connection: Connection, key: str, moderator: str, skip: bool) -> None:
    """A skipped item is free for others at once, and comes back to this moderator after a while."""
    waiting = entry(connection, stored_item(connection, key).number)
    if waiting and waiting.holder == moderator:
        lease(connection, waiting.number, None, 0)
    if waiting and skip:
        upsert(
            connection, skips, [{"moderator": moderator, "item": waiting.number, "until": now_ms() + SKIP_MS}]
        )


def skipped(connection: Connection, moderator: str) -> int:
    own = skips.c.moderator == moderator, skips.c.until > now_ms()
    return connection.execute(select(func.count()).where(*own)).scalar_one()


def clear_skips(connection: Connection, moderator: str) -> None:
    connection.execute(delete(skips).where(skips.c.moderator == moderator))
