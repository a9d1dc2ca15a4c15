"""The server with a throwaway database, fed through Kafka and the agents or, without a broker, over HTTP."""

import asyncio
import signal
import tempfile
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from itertools import islice
from typing import Any

import aiohttp
from pydantic import SecretStr
from pydantic_core import to_json
from yarl import URL

from agents.outbox import Outgoing, open_outbox
from agents.topics import Topics, create_topics
from agents.worker import Worker
from decloak.demo import traffic
from decloak.server.app import listening
from decloak.settings import Settings
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

Send = Callable[[list[dict[str, Any]]], Awaitable[object]]

OPENING = 5, 100  # batches, and their size, so that the page does not open empty
COMMENTS_A_SECOND = 2


async def run(given: Settings, broker: str | None, announce: Callable[[URL], None]) -> None:
    """Until a signal. Of the user's settings it takes few, since it must touch no real topic or database."""
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="decloak-demo-"))
        own: dict[str, Any] = {
            name: getattr(given, name) for name in (*PipelineSettings.model_fields, "port", "api_key")
        }
        own |= {"database": SecretStr(f"sqlite:///{folder}/demo.sqlite3"), "partitions": 1, **traffic.FIELDS}
        own |= {"check_allowed": 0.02, "check_blocked": 0.1} | ({"broker": broker} if broker else {})
        settings = Settings.model_construct(**own).for_small_batches()  # which reads no variables

        url = await stack.enter_async_context(listening(settings, Stages(settings)))
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        send = await (_through_kafka(settings, stack, stop) if broker else _over_http(settings, stack, url))
        announce(url)
        await _feed(send, stop)


async def _through_kafka(settings: Settings, stack: AsyncExitStack, stop: asyncio.Event) -> Send:
    topic, worker = Topics.of(settings).input, Worker(settings, Stages(settings))
    await create_topics(settings, [topic])
    working = asyncio.create_task(worker.run())
    working.add_done_callback(lambda _: stop.set())
    stack.push_async_callback(asyncio.wait_for, working, None)
    stack.callback(worker.stop)
    outbox = await stack.enter_async_context(open_outbox(settings))
    return lambda comments: outbox.send([Outgoing(topic, to_json(each)) for each in comments])


async def _over_http(settings: Settings, stack: AsyncExitStack, url: URL) -> Send:
    headers = {"Authorization": f"Bearer {settings.api_key.get_secret_value()}"} if settings.api_key else {}
    session = await stack.enter_async_context(
        aiohttp.ClientSession(url, headers=headers, raise_for_status=True)
    )

    async def send(comments: list[dict[str, Any]]) -> bytes:
        async with session.post("/v1/moderate", json=comments) as response:
            return await response.read()

    return send


async def _feed(send: Send, stop: asyncio.Event) -> None:
    comments, (batches, size) = traffic.comments(), OPENING
    for _ in range(batches):
        if not stop.is_set():
            await send(list(islice(comments, size)))
    while not stop.is_set():
        await send([next(comments)])
        await asyncio.sleep(1 / COMMENTS_A_SECOND)
