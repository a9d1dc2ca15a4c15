"""The schema. A change here needs a migration in migrations/versions. Times are epoch milliseconds."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, LargeBinary, MetaData, Table, Text, text

metadata = MetaData()


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _serial() -> Column[int]:
    return Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _index_where(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


# One row for each text of each stored comment.
items = Table(
    "items",
    metadata,
    _serial(),
    _required("key", Text),
    _required("comment_id", Text),
    Column("author", Text),
    Column("thread", Text),
    Column("parent", Text),
    _required("posted_at", BigInteger),
    _required("stored_at", BigInteger),
    _required("touched_at", BigInteger),  # retention counts from the last decision or appeal
    _required("action", Text),  # the one that stands: the decision's, or else the verdict's
    Column("decision", Text),
    _required("strike", Boolean),
    _required("verdict", LargeBinary),
    Index("items_key", "key", unique=True),
    Index("items_comment", "comment_id"),
    Index("items_touched", "touched_at"),
    _index_where("items_author", "author", "strike", "stored_at", "comment_id", where="author IS NOT NULL"),
    _index_where("items_thread", "thread", "posted_at", where="thread IS NOT NULL"),
    _index_where("items_parent", "parent", where="parent IS NOT NULL"),
)

# The items that wait for a person.
queue = Table(
    "queue",
    metadata,
    Column("item", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    _required("rank", Integer),  # the lowest goes first
    _required("posted_at", BigInteger),
    _required("reason", Text),
    Column("label", Text),
    _required("language", Text),
    Column("excluded", Text),  # the moderator whose decision is appealed
    Column("holder", Text),
    _required("held_until", BigInteger),
    Index("queue_order", "rank", "posted_at", "item"),
    Index("queue_label", "label", "rank", "posted_at", "item"),
    Index("queue_language", "language", "rank", "posted_at", "item"),
    _index_where("queue_held", "held_until", where="holder IS NOT NULL"),
)

skips = Table(
    "skips",
    metadata,
    Column("moderator", Text, primary_key=True),
    Column("item", BigInteger, primary_key=True),
    _required("until", BigInteger),
)

# What happened to an item: decisions, appeals, and verdicts that a later one replaced.
events = Table(
    "events",
    metadata,
    _serial(),
    _required("key", Text),
    _required("item", BigInteger),
    _required("kind", Text),
    _required("record", LargeBinary),
    Index("events_key", "key", unique=True),
    Index("events_item", "item"),
    sqlite_autoincrement=True,  # clients poll by number, so none may be used twice
)

corrections = Table(
    "corrections",
    metadata,
    _serial(),
    _required("comment_id", Text),
    _required("created_at", BigInteger),
    _required("record", LargeBinary),
    Index("corrections_comment", "comment_id"),
)

# Records that Kafka has not confirmed yet.
unpublished = Table(
    "unpublished",
    metadata,
    _serial(),
    _required("topic", Text),
    _required("subject", Text),
    _required("key", LargeBinary),
    _required("value", LargeBinary),
    _required("created_at", BigInteger),
    Column("tried_at", BigInteger),
    Index("unpublished_topic", "topic", "number"),
    sqlite_autoincrement=True,
)

# Work that one server does for all.
duties = Table(
    "duties",
    metadata,
    Column("name", Text, primary_key=True),
    _required("holder", Text),
    _required("held_until", BigInteger),
)

# How far each partition of the verdicts' topic has been stored.
positions = Table(
    "positions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("partition", Integer, primary_key=True),
    _required("next_offset", BigInteger),
    _required("latest_timestamp", BigInteger),
)

counts = Table(
    "counts",
    metadata,
    Column("hour", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    _required("value", BigInteger),
)

offenders = Table(
    "offenders",
    metadata,
    Column("author", Text, primary_key=True),
    _required("strikes", Integer),
    _required("first_at", BigInteger),
    _required("last_at", BigInteger),
    Index("offenders_strikes", "strikes", "last_at"),
)

threads = Table(
    "threads",
    metadata,
    Column("thread", Text, primary_key=True),
    _required("touched_at", BigInteger),
    _required("state", LargeBinary),
)

pile_ons = Table(
    "pile_ons",
    metadata,
    Column("key", Text, primary_key=True),
    _required("last_at", BigInteger),
    _required("record", LargeBinary),
    Index("pile_ons_last", "last_at"),
)

moderators = Table(
    "moderators",
    metadata,
    Column("key_hash", Text, primary_key=True),
    _required("name", Text),
    _required("added_at", BigInteger),
    Column("removed_at", BigInteger),
)

# What `decloak discover` found, and what people made of it. A decided row is kept for ever.
proposals = Table(
    "proposals",
    metadata,
    Column("key", Text, primary_key=True),
    _required("state", Text),
    _required("found_at", BigInteger),
    _required("rank", Integer),  # within the run that found it
    _required("record", LargeBinary),  # without its examples
    Column("moderator", Text),
    Column("decided_at", BigInteger),
)

# Apart from their proposals, because they are people's comments, and are erased as those are.
proposal_examples = Table(
    "proposal_examples",
    metadata,
    _serial(),
    _required("proposal", Text),
    _required("comment_id", Text),
    Column("author", Text),
    _required("found_at", BigInteger),
    _required("text", LargeBinary),
    Index("proposal_examples_proposal", "proposal"),
)

# Hashes of what was erased, so that a verdict delivered again does not bring it back.
forgotten = Table(
    "forgotten",
    metadata,
    Column("digest", Text, primary_key=True),
    _required("forgotten_at", BigInteger),
)
