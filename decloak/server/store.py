"""The review database as the event loop uses it: one thread writes, in order of asking, and a few read."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Concatenate

import structlog
from sqlalchemy import Connection

from decloak.review import erasure
from decloak.review.database import Arguments, Database, DatabaseError, Result, database_url
from decloak.review.intake import BATCH, Intake
from decloak.settings import Settings
from pipeline.records import Verdict

log = structlog.get_logger()

READERS = 3
GATHER_SECONDS = 0.2  # for verdicts that no request waits on
EXPIRY_SECONDS = 600


class QueueOff(Exception):
    """The server runs without a database. The message says why."""


class Store:
    def __init__(self, settings: Settings) -> None:
        url = database_url(settings)
        if url is None:
            raise QueueOff("the setting `database` is off")
        try:
            self._database = Database(url)
        except DatabaseError as error:
            # A server that never asked for a database must go on serving where it cannot write one.
            path = Path(str(url.database))
            if settings.database or all(os.access(each, os.W_OK) for each in (path, path.parent)):
                raise
            raise QueueOff(f"{path} cannot be written; set DECLOAK_DATABASE") from error
        self.name = self._database.name
        self.intake = Intake(settings)
        self._settings = settings
        self._writer = ThreadPoolExecutor(1, "writer")
        self._readers = ThreadPoolExecutor(READERS, "reader")
        self._gathered: list[Verdict] = []
        self._next_commit: asyncio.Task[DatabaseError | None] | None = None
        self._committing = asyncio.Lock()
        self._awaited = asyncio.Event()

    async def read(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await asyncio.wrap_future(
            self._readers.submit(partial(self._database.read, work, *args, **kwargs))
        )

    async def write(
        self,
        work: Callable[Concatenate[Connection, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        return await asyncio.wrap_future(
            self._writer.submit(partial(self._database.write, work, *args, **kwargs))
        )

    async def add(self, verdicts: Sequence[Verdict]) -> None:
        """Requests share a commit. One with only allowed verdicts neither waits for it nor fails with it."""
        self._gathered += verdicts
        if self._next_commit is None:
            self._next_commit = asyncio.create_task(self._commit())
        if any(verdict.action != "allow" for verdict in verdicts):
            self._awaited.set()
            if error := await asyncio.shield(self._next_commit):
                raise error

    async def _commit(self) -> DatabaseError | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(GATHER_SECONDS):
                await self._awaited.wait()
        async with self._committing:
            self._awaited.clear()
            verdicts, self._gathered, self._next_commit = self._gathered, [], None
            try:
                for start in range(0, len(verdicts), BATCH):
                    await self.write(self.intake.add, verdicts[start : start + BATCH])
            except DatabaseError as error:
                log.error("verdicts not stored", error=str(error))
                return error
        return None

    async def expire_regularly(self) -> None:
        while True:
            with suppress(DatabaseError):  # requests report an outage
                while await self.write(erasure.expire, self._settings):
                    pass
            await asyncio.sleep(EXPIRY_SECONDS)

    async def close(self) -> None:
        self._awaited.set()
        if self._next_commit:
            await self._next_commit
        async with self._committing:
            for threads in (self._readers, self._writer):
                await asyncio.to_thread(threads.shutdown, cancel_futures=True)
        self._database.close()
