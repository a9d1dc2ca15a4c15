"""Moderators' own keys. Only a hash is stored, and a key is random enough that a quick hash will do."""

import hashlib
import secrets
from typing import Any

from sqlalchemy import Connection, insert, select, update

from decloak.review.tables import moderators
from pipeline.errors import DecloakError
from pipeline.records import now_ms

LOCAL, API = "local", "api"  # who is asking with no key, and with the server's API key
SHARED = (LOCAL, API)
KEY_PREFIX = "dk_"
LONGEST_NAME = 64

_active = moderators.c.removed_at.is_(None)


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="surrogateescape")).hexdigest()


def add(connection: Connection, name: str) -> str:
    """Return the new key. A name that was removed may be added again, which is how a key is replaced."""
    name = name.strip()
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise DecloakError(f"A moderator's name is 1 to {LONGEST_NAME} printable characters.")
    if name.casefold() in SHARED:
        raise DecloakError(f"The name {name} stands for callers without a key of their own: choose another.")
    # One person keeps one spelling, or an appeal of their own decision could reach them.
    name = _spelling(connection, name) or name
    if connection.scalar(select(moderators.c.name).where(_active, moderators.c.name == name)):
        raise DecloakError(f"{name} has a key already. To replace it, remove {name} and add them again.")
    key = KEY_PREFIX + secrets.token_urlsafe(32)
    connection.execute(insert(moderators).values(key_hash=_hashed(key), name=name, added_at=now_ms()))
    return key


def remove(connection: Connection, name: str) -> None:
    """Their decisions stay, under their name."""
    theirs = moderators.c.name == _spelling(connection, name.strip())
    if not connection.execute(update(moderators).where(_active, theirs).values(removed_at=now_ms())).rowcount:
        raise DecloakError(f"No moderator is named {name}: `decloak moderators list` shows who is.")


def _spelling(connection: Connection, name: str) -> str | None:
    known = connection.scalars(select(moderators.c.name))
    return next((each for each in known.all() if each.casefold() == name.casefold()), None)


def listed(connection: Connection) -> list[dict[str, Any]]:
    query = select(moderators.c.name, moderators.c.added_at).where(_active).order_by(moderators.c.name)
    return [{"name": row.name, "added_at": row.added_at} for row in connection.execute(query)]


def any_moderators(connection: Connection) -> bool:
    return connection.scalar(select(moderators.c.name).where(_active).limit(1)) is not None


def owner_of(connection: Connection, key: str) -> str | None:
    return connection.scalar(select(moderators.c.name).where(_active, moderators.c.key_hash == _hashed(key)))
