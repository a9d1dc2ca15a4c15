"""Verdicts by the record that they are about, in a temporary database so that memory stays flat."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import aclosing, suppress
from pathlib import Path

from agents.reading import open_reader
from agents.selection import RecordSelection
from agents.settings import StreamSettings
from agents.step import place
from pipeline.errors import BadRecord, DecloakError
from pipeline.records import Source, Verdict

CLOCK_SKEW_MS = 3_600_000
TURN = 100  # verdicts, after which the event loop's other work gets its turn


class VerdictIndex:
    """The last verdict on each record that is `wanted`."""

    def __init__(self, wanted: Callable[[Source], bool]) -> None:
        self.oldest: int | None = None  # the earliest stamp on those records
        self._wanted = wanted
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE verdicts (name TEXT PRIMARY KEY, verdict BLOB)")

    async def load(self, settings: StreamSettings, origin: str | Path, since: int | None) -> None:
        """From a file, or from a topic. `since` is the time of the comments, and not of their verdicts."""
        if isinstance(origin, Path):
            with origin.open("rb") as lines:
                if not self._add(lines):
                    raise DecloakError(f"{origin} holds no verdicts: give the JSON Lines that decloak wrote.")
            return
        selection = RecordSelection(since and since - CLOCK_SKEW_MS)
        async with open_reader(settings, origin) as reader, aclosing(selection.read(reader)) as batches:
            async for records in batches:
                for start in range(0, len(records), TURN):
                    self._add(record.value for record in records[start : start + TURN] if record.value)
                    await asyncio.sleep(0)

    def _add(self, values: Iterable[bytes]) -> int:
        verdicts = 0
        for value in values:
            with suppress(BadRecord):
                verdict = Verdict.from_json(value)
                verdicts += 1
                # By place, since an edited comment may reuse an id. A verdict on a file has only its id.
                if (source := verdict.source) is None:
                    self._put(f"id {verdict.id}", value)
                elif self._wanted(source):
                    self._put(place(source), value)
                    self.oldest = min(
                        source.timestamp, source.timestamp if self.oldest is None else self.oldest
                    )
        return verdicts

    def _put(self, name: str, value: bytes) -> None:
        self._database.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", (name, value))

    def has(self, source: Source) -> bool:
        query = "SELECT 1 FROM verdicts WHERE name = ?"
        return self._database.execute(query, (place(source),)).fetchone() is not None

    def find(self, verdict: Verdict) -> Verdict | None:
        """The one on the same record."""
        for name in *([place(verdict.source)] if verdict.source else []), f"id {verdict.id}":
            if row := self._database.execute(
                "SELECT verdict FROM verdicts WHERE name = ?", (name,)
            ).fetchone():
                return Verdict.from_json(row[0])
        return None

    def __iter__(self) -> Iterator[Verdict]:
        return (
            Verdict.from_json(value) for (value,) in self._database.execute("SELECT verdict FROM verdicts")
        )

    def close(self) -> None:
        self._database.close()
