"""An item is one text of one comment. These are the facts about it that follow from its verdict."""

import hashlib
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, select

from decloak.batches import well_formed
from decloak.review.errors import Unknown
from decloak.review.tables import items
from pipeline.meta import meta_field
from pipeline.records import Action, Verdict

LONGEST_NAME = 200


def digest(*parts: str) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def item_key(verdict: Verdict) -> str:
    """The same for a repeated verdict, and another for an edited comment."""
    return digest(verdict.id, verdict.text)


def indexable(name: str) -> str:
    """A name that PostgreSQL can index: not too long, and without NUL. Different names stay different."""
    if len(name) <= LONGEST_NAME and "\0" not in name:
        return well_formed(name)
    return f"{well_formed(name[:100]).replace(chr(0), '')}…{digest(name)}"


def text_at(verdict: Verdict, field: str | None) -> str | None:
    value = meta_field(verdict.meta, field) if field else None
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    return str(value).strip() or None


def name_at(verdict: Verdict, field: str | None) -> str | None:
    """An author's, a thread's or a parent's name. 7 and "7" are the same."""
    return (name := text_at(verdict, field)) and indexable(name)


def posted_at(verdict: Verdict) -> int:
    """Never later than the verdict, since a producer's clock may be anything."""
    stamp = verdict.source.timestamp if verdict.source else 0
    return stamp if 0 < stamp <= verdict.processed_at else min(max(verdict.processed_at, 0), 2**53)


def is_flagged(verdict: Verdict) -> bool:
    return verdict.label in ("offensive", "hate")


def is_strike(verdict: Verdict, decided: Action | None = None) -> bool:
    """Whether it counts against its author. A person's decision outranks the verdict."""
    action = decided or verdict.action
    return is_flagged(verdict) if action == "review" else action != "allow"


def stratum(verdict: Verdict) -> str:
    """A policy's further actions are counted with `block`: all are enforced without a person."""
    return verdict.action if verdict.action in ("allow", "review") else "block"


def blinded(verdict: Verdict) -> Verdict:
    """A spot check must not show which way the model went."""
    return replace(
        verdict, label=None, scores=None, harms=None, domain=None, action="review", rule="spot-check"
    )


def stored_item(connection: Connection, key: str) -> Row[Any]:
    item = connection.execute(select(items).where(items.c.key == indexable(key))).first()
    if item is None:
        raise Unknown("unknown_item", "no such item is stored; it may have been erased")
    return item
