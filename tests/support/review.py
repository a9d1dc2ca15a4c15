"""The review database, without a server."""

import json
from typing import Any

from sqlalchemy import select

from decloak.review import decisions, queue, tables, views
from decloak.review.database import Database, database_url
from decloak.review.intake import BATCH, Intake
from decloak.review.items import item_key
from decloak.review.records import Decision
from decloak.settings import load_settings
from pipeline.records import Verdict
from tests.support.verdicts import FIELDS

NO_SAMPLES = {"keep_allowed": 0, "check_allowed": 0, "check_blocked": 0}


class Review:
    def __init__(self, url: str, **settings: Any) -> None:
        self.settings = load_settings(None, flags=False, database=url, **FIELDS | NO_SAMPLES | settings)
        parsed = database_url(self.settings)
        assert parsed
        database = Database(parsed)
        self.read, self.write, self.close = database.read, database.write, database.close
        self.intake = Intake(self.settings)

    def add(self, *verdicts: Verdict) -> None:
        for start in range(0, len(verdicts), BATCH):
            self.write(self.intake.add, verdicts[start : start + BATCH])

    def claim(self, moderator: str = "a", seconds: float = 300, **filters: Any) -> dict[str, Any] | None:
        entry = self.write(queue.claim, moderator, queue.Filters(**filters), seconds)
        return self.read(views.in_context, entry, self.settings) if entry else None

    def decide(self, item: Verdict | str, action: str, moderator: str = "a", **more: Any) -> Decision:
        choice = decisions.Choice(
            item=item if isinstance(item, str) else item_key(item), action=action, **more
        )
        return self.write(decisions.decide, choice, moderator, self.settings)

    def undo(self, decision: Decision, moderator: str = "a") -> Decision:
        return self.write(decisions.undo, decision.decision, moderator, self.settings)

    def appeal(self, id: str, reason: str = "it was a joke") -> Any:
        return self.write(decisions.appeal, id, reason, "api", None)

    def waiting(self, **filters: Any) -> list[str]:
        entries = self.read(queue.page, queue.Filters(**filters), 10_000)
        if not filters:
            assert sum(self.read(queue.pending).values()) == len(entries)
        return [Verdict.from_json(entry.verdict).id for entry in entries]

    def stored(self) -> list[str]:
        return sorted(
            self.read(lambda connection: connection.scalars(select(tables.items.c.comment_id)).all())
        )

    def unpublished(self, topic: str) -> list[dict[str, Any]]:
        table = tables.unpublished
        query = select(table.c.value).where(table.c.topic == topic).order_by(table.c.number)
        return [json.loads(value) for value in self.read(lambda connection: connection.scalars(query).all())]
