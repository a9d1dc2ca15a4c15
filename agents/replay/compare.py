"""What new verdicts change against earlier ones."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import orjson
from pydantic import BaseModel

from agents.reading import open_reader
from agents.selection import RecordSelection
from agents.settings import StreamSettings
from agents.step import place
from pipeline.errors import BadRecord, DecloakError
from pipeline.records import Verdict

EXAMPLES_A_CHANGE = 3
CLOCK_SKEW_MS = 3_600_000


class Judgement(BaseModel):
    label: str
    action: str
    unveiled: str


class ChangedVerdict(BaseModel):
    id: str
    text: str
    before: Judgement
    after: Judgement


class Comparison(BaseModel):
    """`labels` and `actions` count comments by their earlier value, then by their new one."""

    compared: int = 0
    no_earlier_verdict: int = 0
    changed: int = 0
    unveiled_changed: int = 0
    labels: dict[str, dict[str, int]] = {}
    actions: dict[str, dict[str, int]] = {}
    examples: list[ChangedVerdict] = []

    def add(self, verdict: Verdict, before: Judgement | None) -> None:
        if before is None:
            self.no_earlier_verdict += 1
            return
        after = Judgement(**_judged(verdict))
        self.compared += 1
        for table, old, new in (
            (self.labels, before.label, after.label),
            (self.actions, before.action, after.action),
        ):
            row = table.setdefault(old, {})
            row[new] = row.get(new, 0) + 1
        if before == after:
            return
        self.changed += 1
        self.unveiled_changed += before.unveiled != after.unveiled
        example = ChangedVerdict(id=verdict.id, text=verdict.text, before=before, after=after)
        if sum(_kind(each) == _kind(example) for each in self.examples) < EXAMPLES_A_CHANGE:
            self.examples.append(example)


def _kind(example: ChangedVerdict) -> tuple[str, ...]:
    return example.before.label, example.before.action, example.after.label, example.after.action


def _judged(verdict: Verdict) -> dict[str, str]:
    return {"label": verdict.label or "unassessed", "action": verdict.action, "unveiled": verdict.unveiled}


class EarlierVerdicts:
    """The last verdict on each record in the ranges, in a temporary database so memory stays flat."""

    def __init__(self, topic: str, ranges: dict[int, range]) -> None:
        self._topic = topic
        self._ranges = ranges
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE earlier (name TEXT PRIMARY KEY, judgement BLOB)")

    async def load(self, settings: StreamSettings, against: str | Path, since: int | None) -> None:
        if isinstance(against, Path):
            with against.open("rb") as lines:
                if not self._add(lines):
                    raise DecloakError(
                        f"{against} holds no verdicts: give the JSON Lines that decloak wrote."
                    )
            return
        async with open_reader(settings, against) as reader:
            async for records in RecordSelection(since and since - CLOCK_SKEW_MS).read(reader):
                self._add(record.value for record in records if record.value)

    def _add(self, values: Iterable[bytes]) -> int:
        verdicts = 0
        for value in values:
            with suppress(BadRecord):
                verdict = Verdict.from_json(value)
                verdicts += 1
                if name := self._name(verdict):
                    row = name, orjson.dumps(_judged(verdict))
                    self._database.execute("INSERT OR REPLACE INTO earlier VALUES (?, ?)", row)
        return verdicts

    def _name(self, verdict: Verdict) -> str | None:
        """Its place, since an edited comment may reuse an id. A verdict on a file has only its id."""
        source = verdict.source
        if source is None:
            return f"id {verdict.id}"
        wanted = source.topic == self._topic and source.offset in self._ranges.get(source.partition, ())
        return place(source) if wanted else None

    def find(self, verdict: Verdict) -> Judgement | None:
        query = "SELECT judgement FROM earlier WHERE name = ?"
        for name in self._name(verdict), f"id {verdict.id}":
            if row := self._database.execute(query, (name,)).fetchone():
                return Judgement.model_validate_json(row[0])
        return None

    def close(self) -> None:
        self._database.close()
