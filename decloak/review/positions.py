"""How far the verdicts' topic has been stored.

Positions move in the transaction that stores the verdicts. So a crash neither skips nor repeats one, and
several servers may follow the same topic: whichever comes first stores a record, and the others pass it over.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from decloak.review.database import upsert
from decloak.review.intake import Intake
from decloak.review.tables import positions
from pipeline.errors import DecloakError
from pipeline.records import Verdict


class Position(NamedTuple):
    next_offset: int = 0
    latest_timestamp: int = -1

    def is_past(self, offset: int, timestamp: int) -> bool:
        """A low offset with a later time than any seen means that the topic was made anew."""
        return offset < self.next_offset and timestamp <= self.latest_timestamp


class Fetched(NamedTuple):
    partition: int
    offset: int
    timestamp: int
    verdict: Verdict | None  # None if the record was no verdict


def bind(connection: Connection, topic: str) -> None:
    """A database serves one stream: ids clash across streams, and a decision must go back to its own."""
    other = connection.scalar(select(positions.c.topic).limit(1))
    if other is None:
        save(connection, topic, {0: Position()})
    elif other != topic:
        raise DecloakError(
            f"This database follows {other}: give {topic} a database of its own, or change --prefix."
        )


def load(connection: Connection, topic: str) -> dict[int, Position]:
    rows = connection.execute(select(positions).where(positions.c.topic == topic))
    return {row.partition: Position(row.next_offset, row.latest_timestamp) for row in rows}


def save(connection: Connection, topic: str, moved: Mapping[int, Position]) -> None:
    rows = [{"topic": topic, "partition": number, **position._asdict()} for number, position in moved.items()]
    upsert(connection, positions, rows)


def store(connection: Connection, intake: Intake, topic: str, records: Sequence[Fetched]) -> None:
    reached, moved = load(connection, topic), {}
    unseen, seen = [], []
    for partition, offset, timestamp, verdict in records:
        position = reached.get(partition, Position())
        if position.is_past(offset, timestamp):
            seen += [verdict] if verdict else []
            continue
        reached[partition] = moved[partition] = Position(
            offset + 1, max(timestamp, position.latest_timestamp)
        )
        unseen += [verdict] if verdict else []
    intake.remember(seen)
    if unseen:
        intake.add(connection, unseen)
    save(connection, topic, moved)
