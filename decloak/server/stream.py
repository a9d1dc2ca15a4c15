"""The routes that need Kafka: live verdicts in, corrections out."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace

import orjson
import structlog
from aiohttp import web

from agents.outbox import Outgoing, open_outbox
from agents.reading import follow
from agents.topics import Topics, create_topics
from decloak.feedback import Feedback, labelled_rows, read_feedback
from decloak.server.bodies import read_body, respond
from decloak.server.errors import Refusal
from decloak.server.live import Live
from decloak.settings import Settings
from pipeline.errors import BadRecord
from pipeline.records import Verdict, now_ms

log = structlog.get_logger()

BACKLOG = 100  # verdicts a partition, so that the page does not open empty
RETRY_SECONDS = 3


class StreamRoutes:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._topics = Topics.of(settings)
        self._live = Live()
        self._connected = True
        self._problem: str | None = None

    async def connect(self, _app: web.Application) -> AsyncIterator[None]:
        await create_topics(self._settings, [self._topics.labeled, self._topics.feedback])
        async with open_outbox(self._settings) as self._outbox:
            tasks = [asyncio.create_task(each) for each in (self._follow(), self._watch_broker())]
            yield
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def live(self, request: web.Request) -> web.Response:
        problem = self._problem if self._connected else "Kafka does not answer"
        return respond({"topic": self._topics.labeled, "problem": problem, **self._live.view(request.query)})

    async def correct(self, request: web.Request) -> web.Response:
        feedback = replace(Feedback.from_json(await read_body(request)), created_at=now_ms())
        if await self._outbox.send(
            [Outgoing(self._topics.feedback, feedback.to_json(), feedback.id.encode())]
        ):
            raise Refusal(413, "body_too_large", "the correction is larger than the broker accepts")
        return respond(feedback.to_dict())

    async def export(self, _request: web.Request) -> web.Response:
        rows = labelled_rows(await read_feedback(self._settings))
        body = b"".join(orjson.dumps(row) + b"\n" for row in rows)
        return web.Response(body=body, content_type="application/jsonl", charset="utf-8")

    async def _watch_broker(self) -> None:
        """A consumer waits out an outage in silence, which would look like a quiet stream."""
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            try:
                async with asyncio.timeout(RETRY_SECONDS):
                    self._connected = await self._outbox.reaches_broker()
            except TimeoutError:
                self._connected = False

    async def _follow(self) -> None:
        """The API goes on without the broker, and the page says why it has gone quiet."""
        while True:
            try:
                backlog = 0 if self._live.seen else BACKLOG
                async for records in follow(self._settings, self._topics.labeled, backlog):
                    self._problem = None
                    for record in sorted(records, key=lambda record: record.timestamp):
                        with suppress(BadRecord):
                            self._live.add(Verdict.from_json(record.value or b""))
                    await asyncio.sleep(0)
            except Exception as error:
                self._problem = str(error)
                log.warning("live verdicts interrupted", error=str(error))
            await asyncio.sleep(RETRY_SECONDS)
