"""Publishing what the store holds for Kafka: send, wait for the broker, and only then delete."""

import asyncio
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import structlog
from sqlalchemy import Row

from agents.outbox import Outbox, Outgoing
from agents.reading import open_reader
from agents.selection import RecordSelection
from agents.settings import StreamSettings
from agents.topics import Topics
from decloak.review import unpublished
from decloak.review.database import DatabaseError
from decloak.review.records import Decision
from decloak.server.store import Store

log = structlog.get_logger()

POLL_SECONDS = 1
CLOCK_SKEW_MS = 60_000  # between a server and a broker that stamps records itself


class Publisher:
    def __init__(self, settings: StreamSettings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._name = uuid.uuid4().hex
        self._woken: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    def wake(self) -> None:
        for event in self._woken.values():
            event.set()

    async def run(
        self, outbox: Outbox, kind: str, reachable: asyncio.Event, working: Callable[[], None]
    ) -> None:
        """Publish one topic's records for ever. Topics run apart, so a refused one stops no other."""
        woken = self._woken[kind]
        while True:
            await reachable.wait()
            woken.clear()
            rows: Sequence[Row[Any]] = []
            if await self._store.read(unpublished.any_waiting, kind):
                rows = await self._store.write(unpublished.take, self._name, kind)
            if rows:
                await self._publish(outbox, kind, rows)
            working()
            if not rows:
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await woken.wait()

    async def flush(self, kinds: Sequence[str], seconds: float) -> None:
        """Wait until nothing is left for those topics, but no longer than `seconds`."""
        self.wake()
        with suppress(TimeoutError, DatabaseError):
            async with asyncio.timeout(seconds):
                for kind in kinds:
                    while await self._store.read(unpublished.any_waiting, kind):
                        await asyncio.sleep(0.02)

    async def resign(self) -> None:
        with suppress(DatabaseError):
            await self._store.write(unpublished.end_turn, self._name)

    async def _publish(self, outbox: Outbox, kind: str, rows: Sequence[Row[Any]]) -> None:
        topic = getattr(Topics.of(self._settings), kind)
        renewing = asyncio.create_task(self._keep_turn())
        try:
            arrived = await self._arrived(topic, rows)
            too_large = await outbox.send(
                [Outgoing(topic, row.value, row.key) for row in rows if row.value not in arrived]
            )
            if kind == "decisions":
                bare = [(Decision.from_json(each.value).without_content(), each.key) for each in too_large]
                too_large = await outbox.send([Outgoing(topic, each.to_json(), key) for each, key in bare])
            for each in too_large:
                log.error("too large to publish; it stays in the database", topic=topic, size=each.size)
            await self._store.write(unpublished.confirm, [row.number for row in rows])
        finally:
            renewing.cancel()

    async def _arrived(self, topic: str, rows: Sequence[Row[Any]]) -> set[bytes]:
        """After a crash or a failed send, look at the topic rather than publish a record twice."""
        tried = {row.value: row.tried_at for row in rows if row.tried_at is not None}
        found: set[bytes] = set()
        if tried:
            async with open_reader(self._settings, topic) as reader:
                async for records in RecordSelection(since=min(tried.values()) - CLOCK_SKEW_MS).read(reader):
                    found.update(record.value for record in records if record.value in tried)
        return found

    async def _keep_turn(self) -> None:
        while True:
            await asyncio.sleep(unpublished.TURN_MS / 3000)
            with suppress(DatabaseError):
                await self._store.write(unpublished.take_turn, self._name)
