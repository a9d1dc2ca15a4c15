"""The parts that routes share. The store and the stream are each optional."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import structlog

from decloak.server.errors import Refusal
from decloak.server.live import Live
from decloak.server.store import QueueOff, Store
from decloak.settings import Settings
from pipeline.records import Verdict

if TYPE_CHECKING:
    from decloak.server.stream import Stream

log = structlog.get_logger()


@dataclass
class Services:
    settings: Settings
    live: Live = field(default_factory=Live)
    store: Store | None = None
    why_off: str | None = None
    stream: "Stream | None" = None

    def require_store(self) -> Store:
        if self.store is None:
            raise Refusal(409, "no_queue", f"the queue is off: {self.why_off}")
        return self.store

    def require_stream(self) -> "Stream":
        if self.stream is None:
            raise Refusal(409, "no_broker", "start the server with --broker to send corrections to Kafka")
        return self.stream

    def shown_verdict(self, item: str) -> Verdict | None:
        """One that the page can show, though the store may only have counted it."""
        return self.live.find(item) or (self.stream.shadows.live_verdict(item) if self.stream else None)

    def publish_soon(self) -> None:
        if self.stream and self.stream.publisher:
            self.stream.publisher.wake()

    async def add(self, verdicts: Sequence[Verdict]) -> None:
        """Verdicts that this server made itself."""
        if self.store:
            await self.store.add(verdicts)
        for verdict in verdicts:
            self.live.add(verdict)


@asynccontextmanager
async def open_services(settings: Settings) -> AsyncIterator[Services]:
    services = Services(settings)
    async with AsyncExitStack() as stack:
        try:
            services.store = await asyncio.to_thread(Store, settings)
        except QueueOff as reason:
            services.why_off = str(reason)
            log.warning(f"the queue is off: {reason}")
        else:
            stack.push_async_callback(services.store.close)
            stack.callback(asyncio.create_task(services.store.expire_regularly()).cancel)
            log.info("the queue is on", database=str(services.store.name))
        if "broker" in settings.model_fields_set:
            from decloak.server.stream import Stream

            services.stream = Stream(settings, services.live, services.store)
            await stack.enter_async_context(services.stream.running())
            stack.callback(asyncio.create_task(services.stream.shadows.expire_regularly()).cancel)
        yield services
