"""The comments that a shadow run judges otherwise than the live one, with the decisions on them."""

import sqlite3
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from pydantic import BaseModel

from agents.replay.compare import Disagreement
from decloak.review.items import item_key
from decloak.review.records import Decision
from decloak.review.sides import SIDES, Side, right_side
from pipeline.records import Verdict

Judged = tuple[Disagreement, Decision | None]

_SCHEMA = """
    CREATE TABLE changes (item, before, after, side, decision, live, shadow);
    CREATE INDEX by_item ON changes (item, before, after, side);
"""
_MATCHING = """
    before = coalesce(:before, before) AND after = coalesce(:after, after) AND side = coalesce(:right, side)
"""


class ChangeFilters(BaseModel):
    before: str | None = None  # the live action
    after: str | None = None  # the shadow's
    right: Side | None = None


class Disagreements:
    """In a temporary database, since a new model may change very many verdicts."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)  # and no sooner: an export may still be reading it
        self._database.executescript(_SCHEMA)
        self._kinds: Counter[tuple[str, str, Side]] = Counter()

    def add(self, pairs: Iterable[Disagreement]) -> None:
        for live, shadow in pairs:
            row = item_key(live), live.action, shadow.action, live.to_json(), shadow.to_json()
            self._database.execute("INSERT INTO changes VALUES (?, ?, ?, 'undecided', NULL, ?, ?)", row)
            self._kinds[live.action, shadow.action, "undecided"] += 1

    def live_verdict(self, item: str) -> Verdict | None:
        row = self._database.execute("SELECT live FROM changes WHERE item = ?", (item,)).fetchone()
        return Verdict.from_json(row[0]) if row else None

    def decide(self, standing: Mapping[str, Decision | None]) -> None:
        """None for an item whose decision was undone."""
        for item, decision in standing.items():
            query = "SELECT rowid, side, live, shadow FROM changes WHERE item = ?"
            for number, was, *verdicts in self._database.execute(query, (item,)).fetchall():
                pair = Disagreement(*map(Verdict.from_json, verdicts))
                side = right_side(pair, decision)
                change = side, decision.to_json() if decision else None, number
                self._database.execute("UPDATE changes SET side = ?, decision = ? WHERE rowid = ?", change)
                self._kinds[pair.before.action, pair.after.action, was] -= 1
                self._kinds[pair.before.action, pair.after.action, side] += 1

    def kinds(self) -> list[dict[str, object]]:
        """Each pair of actions, the commonest first, with its comments by the side that was right."""
        totals = Counter[tuple[str, str]]()
        for (before, after, _), count in self._kinds.items():
            totals[before, after] += count
        return [
            {
                "before": before,
                "after": after,
                "changed": total,
                "right": {side: self._kinds[before, after, side] for side in SIDES},
            }
            for (before, after), total in totals.most_common()
        ]

    def count(self, filters: ChangeFilters) -> int:
        wanted = filters.before, filters.after, filters.right
        return sum(
            count
            for kind, count in self._kinds.items()
            if all(asked in (None, own) for asked, own in zip(wanted, kind, strict=True))
        )

    def page(self, filters: ChangeFilters, limit: int, offset: int) -> list[Judged]:
        """In the order of a hash, so that the first few are a fair sample."""
        query = f"SELECT live, shadow, decision FROM changes WHERE {_MATCHING} ORDER BY item"
        given = filters.model_dump() | {"limit": limit, "offset": offset}
        return [
            _judged(*row) for row in self._database.execute(f"{query} LIMIT :limit OFFSET :offset", given)
        ]

    def batches(self, size: int) -> Iterator[list[Judged]]:
        query = "SELECT live, shadow, decision FROM changes WHERE rowid > ? ORDER BY rowid LIMIT ?"
        for start in range(0, self._kinds.total(), size):
            yield [_judged(*row) for row in self._database.execute(query, (start, size))]


def _judged(live: bytes, shadow: bytes, decision: bytes | None) -> Judged:
    pair = Disagreement(Verdict.from_json(live), Verdict.from_json(shadow))
    return pair, Decision.from_json(decision) if decision else None
