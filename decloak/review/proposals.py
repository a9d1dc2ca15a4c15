"""Proposals for the lexicon: those that wait, and what moderators made of the others."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from decloak.proposals import ExampleSource, Proposal
from decloak.review import corrections
from decloak.review.allow_phrases import proposed_allow_phrases
from decloak.review.database import upsert
from decloak.review.errors import Conflict, Unknown
from decloak.review.items import digest, indexable
from decloak.review.tables import forgotten, proposal_examples, proposals
from pipeline.records import now_ms
from pipeline.text.folding import fold

State = Literal["pending", "accepted", "rejected"]

_IS_PENDING = proposals.c.state == "pending"


def key_of(proposal: Proposal) -> str:
    return digest(proposal.kind, fold(proposal.surface))


def _row(proposal: Proposal, rank: int, found_at: int) -> dict[str, object]:
    record = replace(proposal, examples=()).to_json()
    undecided = {"state": "pending", "moderator": None, "decided_at": None}
    return {"key": key_of(proposal), "found_at": found_at, "rank": rank, "record": record, **undecided}


def add(connection: Connection, found: Sequence[tuple[Proposal, Sequence[ExampleSource]]]) -> None:
    """One run's proposals, best first, each with the sources of its examples. Decided ones stay decided."""
    decided, now = _decided_keys(connection), now_ms()
    for rank, (proposal, sources) in enumerate(found):
        if (key := key_of(proposal)) in decided:
            continue
        upsert(connection, proposals, [_row(proposal, rank, now)])
        connection.execute(delete(proposal_examples).where(proposal_examples.c.proposal == key))
        for text, (comment_id, author) in zip(proposal.examples, sources, strict=True):
            source = {"comment_id": indexable(comment_id), "author": author}
            digests = digest("comment", indexable(comment_id)), digest("author", author or "")
            if not connection.scalar(select(forgotten.c.digest).where(forgotten.c.digest.in_(digests))):
                row = {"proposal": key, "found_at": now, "text": text.encode(), **source}
                connection.execute(insert(proposal_examples), row)


def _decided_keys(connection: Connection) -> set[str]:
    return set(connection.scalars(select(proposals.c.key).where(~_IS_PENDING)))


def settled_surfaces(connection: Connection) -> list[str]:
    """The words that were accepted or rejected."""
    decided = map(Proposal.from_json, connection.scalars(select(proposals.c.record).where(~_IS_PENDING)))
    return [each.surface for each in decided if each.kind == "word"]


def allow_phrases(connection: Connection) -> list[Proposal]:
    """Those that wait. They are worked out afresh, so they follow undone and erased corrections."""
    decided = _decided_keys(connection)
    return [
        each for each in proposed_allow_phrases(corrections.stored(connection)) if key_of(each) not in decided
    ]


def listed(connection: Connection, state: State, limit: int) -> list[Proposal]:
    """Of those that wait, allow phrases and then the latest run's best. Of the others, the latest decided."""
    order = proposals.c.decided_at.desc(), proposals.c.found_at.desc(), proposals.c.rank
    rows = connection.execute(
        select(proposals).where(proposals.c.state == state).order_by(*order).limit(limit)
    ).all()
    examples = defaultdict(list)
    own = select(proposal_examples).where(proposal_examples.c.proposal.in_([row.key for row in rows]))
    for example in connection.execute(own.order_by(proposal_examples.c.number)):
        examples[example.proposal].append(example.text.decode())
    stored = [replace(Proposal.from_json(row.record), examples=tuple(examples[row.key])) for row in rows]
    return [*(allow_phrases(connection) if state == "pending" else ()), *stored][:limit]


def decide(connection: Connection, key: str, state: State, moderator: str) -> tuple[Proposal, bool]:
    """The proposal, and whether this changed it. Only a rejection can be taken back."""
    this = proposals.c.key == indexable(key)
    if row := connection.execute(select(proposals).where(this)).first():
        proposal, before = Proposal.from_json(row.record), row.state
    elif phrase := next((each for each in allow_phrases(connection) if key_of(each) == key), None):
        proposal, before = phrase, "pending"
        upsert(connection, proposals, [_row(phrase, 0, now_ms())])
    else:
        raise Unknown("unknown_proposal", "no such proposal is stored")
    if before not in ("pending", state) and (before, state) != ("rejected", "pending"):
        raise Conflict("proposal_decided", f"this proposal has been {before} already")
    if state == "pending" and proposal.kind == "allow":
        connection.execute(delete(proposals).where(this))
    elif before != state:
        by = {"moderator": moderator, "decided_at": now_ms()}
        changes = dict.fromkeys(by) if state == "pending" else by
        connection.execute(update(proposals).where(this).values(state=state, **changes))
    return proposal, before != state


def erase_examples(connection: Connection, comment_ids: Collection[str], author: str | None) -> None:
    theirs: ColumnElement[bool] = proposal_examples.c.comment_id.in_(comment_ids)
    if author is not None:
        theirs |= proposal_examples.c.author == author
    connection.execute(delete(proposal_examples).where(theirs))


def expire(connection: Connection, cutoff: int) -> None:
    connection.execute(delete(proposal_examples).where(proposal_examples.c.found_at < cutoff))
    connection.execute(delete(proposals).where(_IS_PENDING, proposals.c.found_at < cutoff))
