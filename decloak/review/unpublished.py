"""Records on their way to Kafka. Each is written in the transaction that caused it, so none can be lost."""

from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from decloak.review.database import upsert
from decloak.review.items import indexable
from decloak.review.tables import duties, unpublished
from pipeline.records import Record, now_ms

Topic = Literal["decisions", "feedback", "alerts"]

BATCH = 200
TURN_MS = 15_000


def add(connection: Connection, topic: Topic, key: str, record: Record) -> None:
    row = {"topic": topic, "subject": indexable(key), "key": key.encode(), "value": record.to_json()}
    connection.execute(insert(unpublished), row | {"created_at": now_ms()})


def waiting(connection: Connection) -> dict[str, int]:
    by_topic = select(unpublished.c.topic, func.count().label("records")).group_by(unpublished.c.topic)
    return {row.topic: row.records for row in connection.execute(by_topic)}


def any_waiting(connection: Connection, topic: str) -> bool:
    return (
        connection.scalar(select(unpublished.c.number).where(unpublished.c.topic == topic).limit(1))
        is not None
    )


def take_turn(connection: Connection, server: str) -> bool:
    """One server publishes at a time, which keeps the order. Another takes over if it stops renewing."""
    turn = connection.execute(select(duties).where(duties.c.name == "publish")).first()
    if turn and turn.holder != server and turn.held_until > now_ms():
        return False
    upsert(connection, duties, [{"name": "publish", "holder": server, "held_until": now_ms() + TURN_MS}])
    return True


def end_turn(connection: Connection, server: str) -> None:
    connection.execute(delete(duties).where(duties.c.holder == server))


def take(connection: Connection, server: str, topic: str) -> Sequence[Row[Any]]:
    """A topic's oldest records. Any whose `tried_at` is set may have reached Kafka already."""
    if not take_turn(connection, server):
        return []
    oldest = select(unpublished).where(unpublished.c.topic == topic).order_by(unpublished.c.number)
    rows = connection.execute(oldest.limit(BATCH)).all()
    fresh = [row.number for row in rows if row.tried_at is None]
    connection.execute(update(unpublished).where(unpublished.c.number.in_(fresh)).values(tried_at=now_ms()))
    return rows


def confirm(connection: Connection, numbers: Sequence[int]) -> None:
    connection.execute(delete(unpublished).where(unpublished.c.number.in_(numbers)))
