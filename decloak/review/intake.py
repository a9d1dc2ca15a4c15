"""Taking verdicts in: which are stored, which are queued, and what is counted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from cachetools import LRUCache
from sqlalchemy import Connection, Row, insert, select, update

from decloak.review import authors, counts, queue, threads
from decloak.review.decisions import add_event
from decloak.review.erasure import not_forgotten
from decloak.review.items import (
    digest,
    indexable,
    is_flagged,
    is_strike,
    item_key,
    name_at,
    posted_at,
    stratum,
)
from decloak.review.records import Reason, new_key
from decloak.review.settings import ReviewSettings
from decloak.review.tables import items
from pipeline.records import Verdict, now_ms

BATCH = 250  # verdicts a transaction, since a claim may have to wait for one
MOST_SPOT_CHECKS = 50  # waiting, of allowed and of blocked comments each
REMEMBERED_BYTES = 50_000_000


def _draw(key: str, purpose: str) -> float:
    """From 0 to 1, and the same on every server and at every delivery."""
    return int(digest(key, purpose)[:8], 16) / 16**8


class Intake:
    """Most parents were allowed, so the latest verdicts are remembered until a reply to one needs it."""

    def __init__(self, settings: ReviewSettings) -> None:
        self._settings = settings
        self._recent: LRUCache[str, bytes] = LRUCache(REMEMBERED_BYTES, getsizeof=len)

    def remember(self, verdicts: Iterable[Verdict]) -> None:
        if self._settings.parent_field:
            for verdict in verdicts:
                if len(record := verdict.to_json()) < REMEMBERED_BYTES // 100:
                    self._recent[indexable(verdict.id)] = record

    def add(self, connection: Connection, verdicts: Sequence[Verdict]) -> None:
        self.remember(verdicts)
        verdicts = not_forgotten(connection, verdicts, self._settings)
        latest = {item_key(verdict): verdict for verdict in verdicts}
        names = {indexable(verdict.id) for verdict in verdicts}
        stored = select(items.c.key, items.c.comment_id, items.c.action, items.c.decision)
        earlier = connection.execute(stored.where(items.c.comment_id.in_(names))).all()
        for row in earlier:
            repeated = latest.pop(row.key, None)
            if repeated and repeated.action != row.action and row.decision is None:
                self._revise(connection, row.key, repeated)

        # An edit of a stored comment, and a parent that is read after its reply, are always stored.
        wanted = {row.comment_id for row in earlier}
        wanted |= {indexable(verdict.id) for verdict in latest.values() if verdict.action != "allow"}
        if self._settings.parent_field:
            wanted.update(
                connection.scalars(select(items.c.parent).where(items.c.parent.in_(names)).distinct())
            )
        reasons = self._reasons(connection, latest)
        kept = {
            key: verdict
            for key, verdict in latest.items()
            if key in reasons
            or indexable(verdict.id) in wanted
            or _draw(key, "keep") < self._settings.keep_allowed
        }
        numbers = self._insert(connection, self._parents(connection, kept) | kept)
        queue.enqueue(
            connection, [queue.QueueEntry(numbers[key], kept[key], why) for key, why in reasons.items()]
        )

        counts.add(connection, Counter(f"verdicts:{stratum(each)}" for each in latest.values()), now_ms())
        threads.observe(connection, list(self._posts(latest.values())))

    def keep(self, connection: Connection, verdict: Verdict) -> None:
        """Store a verdict that was only counted, or not read yet, because a moderator has decided it."""
        key = item_key(verdict)
        if connection.scalar(select(items.c.number).where(items.c.key == key)):
            return
        if verdict.action != "allow":
            self.add(connection, [verdict])
        elif not_forgotten(connection, [verdict], self._settings):
            self._insert(connection, {key: verdict})

    def _reasons(self, connection: Connection, verdicts: dict[str, Verdict]) -> dict[str, Reason]:
        shares = {"allow": self._settings.check_allowed, "block": self._settings.check_blocked}
        waiting = counts.running(connection)
        reasons: dict[str, Reason] = {}
        for key, verdict in verdicts.items():
            group = stratum(verdict)
            if group == "review":
                reasons[key] = "review"
            elif waiting[f"checking:{group}"] < MOST_SPOT_CHECKS and _draw(key, "check") < shares[group]:
                reasons[key] = "spot_check"
                waiting[f"checking:{group}"] += 1
        return reasons

    def _parents(self, connection: Connection, replies: dict[str, Verdict]) -> dict[str, Verdict]:
        names = {name_at(reply, self._settings.parent_field) for reply in replies.values()}
        remembered = [
            Verdict.from_json(self._recent[name]) for name in names if name and name in self._recent
        ]
        if not remembered:
            return {}
        allowed = not_forgotten(
            connection, [each for each in remembered if each.action == "allow"], self._settings
        )
        parents = {item_key(parent): parent for parent in allowed}
        stored = set(connection.scalars(select(items.c.key).where(items.c.key.in_(parents))))
        return {key: parent for key, parent in parents.items() if key not in stored}

    def _insert(self, connection: Connection, verdicts: dict[str, Verdict]) -> dict[str, int]:
        if not verdicts:
            return {}
        now = now_ms()
        rows = [
            {
                "key": key,
                "comment_id": indexable(verdict.id),
                "author": name_at(verdict, self._settings.author_field),
                "thread": name_at(verdict, self._settings.thread_field),
                "parent": name_at(verdict, self._settings.parent_field),
                "posted_at": posted_at(verdict),
                "stored_at": now,
                "touched_at": now,
                **_judged(verdict),
            }
            for key, verdict in verdicts.items()
        ]
        inserted = connection.execute(insert(items).returning(items.c.key, items.c.number), rows).all()
        struck = {row["author"] for row in rows if row["strike"] and row["author"]}
        authors.recount(connection, struck, self._settings)
        return {row.key: row.number for row in inserted}

    def _revise(self, connection: Connection, key: str, verdict: Verdict) -> None:
        """The same text judged again, as after a change of policy. The later verdict stands."""
        item: Row[Any] = connection.execute(select(items).where(items.c.key == key)).one()
        before = Verdict.from_json(item.verdict)
        if verdict.processed_at <= before.processed_at:
            return
        add_event(connection, item.number, "verdict", new_key(), before)
        waiting = queue.entry(connection, item.number)
        if not waiting or waiting.reason != "appeal":
            queue.dequeue(connection, [item.number])
            if verdict.action == "review":
                queue.enqueue(connection, [queue.QueueEntry(item.number, verdict, "review")])
        changes = _judged(verdict) | {"touched_at": now_ms()}
        connection.execute(update(items).where(items.c.number == item.number).values(changes))
        authors.recount(connection, [item.author] if item.author else [], self._settings)

    def _posts(self, verdicts: Iterable[Verdict]) -> Iterable[threads.Post]:
        for verdict in verdicts:
            if thread := name_at(verdict, self._settings.thread_field):
                yield threads.Post(posted_at(verdict), thread, is_flagged(verdict))


def _judged(verdict: Verdict) -> dict[str, Any]:
    return {"action": indexable(verdict.action), "strike": is_strike(verdict), "verdict": verdict.to_json()}
