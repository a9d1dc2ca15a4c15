"""Corrections for training, which outlast the topic that they are published to."""

from sqlalchemy import Connection, insert, select

from decloak.feedback import Feedback
from decloak.review import unpublished
from decloak.review.items import indexable
from decloak.review.tables import corrections


def add(connection: Connection, feedback: Feedback) -> None:
    row = {"comment_id": indexable(feedback.id), "created_at": feedback.created_at}
    connection.execute(insert(corrections), row | {"record": feedback.to_json()})
    unpublished.add(connection, "feedback", feedback.id, feedback)


def stored(connection: Connection) -> list[Feedback]:
    """Oldest first."""
    records = connection.scalars(select(corrections.c.record).order_by(corrections.c.number))
    return [Feedback.from_json(record) for record in records]
