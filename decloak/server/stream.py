"""The server's link to Kafka: verdicts in; decisions, corrections and alerts out. It outlasts outages."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

import structlog

from agents.connection import client_options
from agents.outbox import Outbox, Outgoing, open_outbox
from agents.reading import follow
from agents.topics import Topics, create_topics
from decloak.feedback import Feedback
from decloak.review import positions
from decloak.server.errors import Refusal
from decloak.server.follower import follow_into, read_verdict
from decloak.server.live import Live
from decloak.server.publisher import Publisher
from decloak.server.shadows import Shadows
from decloak.server.store import Store
from decloak.settings import Settings
from pipeline.errors import BadRecord, DecloakError

log = structlog.get_logger()

BACKLOG = 100  # verdicts a partition, so that the page does not open empty
RETRY_SECONDS = 3
ANSWER_SECONDS = 5
FLUSH_SECONDS = 3
PUBLISHED = ("decisions", "feedback", "alerts")
SILENT = "Kafka does not answer"

Job = Callable[[Callable[[], None]], Awaitable[None]]  # is given a function to call once it works


class Stream:
    def __init__(self, settings: Settings, live: Live, store: Store | None) -> None:
        client_options(settings)  # a malformed address or a missing TLS file is no outage
        self.topics = Topics.of(settings)
        self.publisher = Publisher(settings, store) if store else None
        self.shadows = Shadows(settings)
        self._settings = settings
        self._live = live
        self._store = store
        self._outbox: Outbox | None = None
        self._reachable = asyncio.Event()
        self._problems: dict[str, str] = {}

    @property
    def problem(self) -> str | None:
        """A consumer waits out an outage in silence, which would look like a quiet stream."""
        if not self._reachable.is_set():
            return self._problems.get("connection", SILENT)
        return next(iter(self._problems.values()), None)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Without a store the server needs Kafka to start. With one, moderators can work until it is back."""
        if self._store:
            await self._store.write(positions.bind, self.topics.labeled)
        else:
            await create_topics(self._settings, [self.topics.labeled, self.topics.feedback])
        task = asyncio.create_task(self._keep_trying("connection", self._connect))
        try:
            while not self._reachable.is_set() and "connection" not in self._problems:
                await asyncio.sleep(0.05)
            yield
            await self.flush(*PUBLISHED)
        finally:
            task.cancel()
            await asyncio.wait([task])
            if self.publisher:
                await self.publisher.resign()

    async def flush(self, *kinds: str) -> None:
        """A short wait for what is stored to reach those topics, unless Kafka is known to be away."""
        if self.publisher and self._reachable.is_set():
            await self.publisher.flush(kinds, FLUSH_SECONDS)

    async def send_unstored(self, feedback: Feedback) -> None:
        if self._outbox is None or not self._reachable.is_set():
            raise DecloakError(f"{SILENT}, and the queue is off, so the correction was not saved")
        if await self._outbox.send(
            [Outgoing(self.topics.feedback, feedback.to_json(), feedback.id.encode())]
        ):
            raise Refusal(413, "body_too_large", "the correction is larger than the broker accepts")

    async def _connect(self, working: Callable[[], None]) -> None:
        await create_topics(self._settings, [self.topics.labeled, self.topics.feedback])
        async with open_outbox(self._settings) as outbox:
            self._outbox = outbox
            jobs: dict[str, Job] = {"live": self._follow_live}
            if self._store and self.publisher:
                jobs["queue"] = partial(self._follow_into, self._store)
                jobs |= {kind: partial(self._publish, self.publisher, outbox, kind) for kind in PUBLISHED}
            self._reachable.set()
            working()
            async with asyncio.TaskGroup() as group:
                for name, job in jobs.items():
                    group.create_task(self._keep_trying(name, job))
                await self._watch_broker(outbox)

    async def _keep_trying(self, name: str, job: Job) -> None:
        def working() -> None:
            if self._problems.pop(name, None):
                log.info("recovered", job=name)

        while True:
            try:
                await job(working)
            except Exception as error:
                if self._problems.get(name) != str(error):
                    log.warning(
                        "interrupted",
                        job=name,
                        error=str(error),
                        exc_info=not isinstance(error, DecloakError),
                    )
                self._problems[name] = str(error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _watch_broker(self, outbox: Outbox) -> None:
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            answers = False
            with suppress(TimeoutError):
                async with asyncio.timeout(ANSWER_SECONDS):
                    answers = await outbox.reaches_broker()
            (self._reachable.set if answers else self._reachable.clear)()

    async def _publish(
        self, publisher: Publisher, outbox: Outbox, kind: str, working: Callable[[], None]
    ) -> None:
        await create_topics(self._settings, [getattr(self.topics, kind)])
        await publisher.run(outbox, kind, self._reachable, working)

    async def _follow_into(self, store: Store, working: Callable[[], None]) -> None:
        """Start afresh after each outage: the broker that comes back may hold another log."""
        await self._reachable.wait()
        await create_topics(self._settings, [self.topics.labeled])
        following = asyncio.create_task(follow_into(store, self._settings, self.topics.labeled, working))
        try:
            while self._reachable.is_set():
                if (await asyncio.wait([following], timeout=1))[0]:
                    return following.result()
        finally:
            following.cancel()
            await asyncio.gather(following, return_exceptions=True)

    async def _follow_live(self, working: Callable[[], None]) -> None:
        await create_topics(self._settings, [self.topics.labeled])
        working()
        async for records in follow(self._settings, self.topics.labeled, 0 if self._live.seen else BACKLOG):
            for record in sorted(records, key=lambda record: record.timestamp):
                with suppress(BadRecord):
                    self._live.add(read_verdict(record.value))
            await asyncio.sleep(0)
