"""One stage as a Faust app with one agent. The order of work, sends and acknowledgement is all here."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

import faust

from agents.connection import client_options
from agents.consumer import Batch, BatchConsumer
from agents.delivery import deliver
from agents.metrics import Metrics
from agents.outbox import Outbox
from agents.reading import FETCH_OPTIONS
from agents.step import Passed, Refused, Step

# Short batches keep a stop or a rebalance quick, however slow the model is.
BATCH_SECONDS = 2
FIRST_BATCH = 8
REBALANCE_SECONDS = 120

# They narrate every step, and print an event's value when it fails. The worker reports their crashes.
for _name in ("faust", "mode", "agents.agent", "agents.consumer"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class _BatchSchema(faust.Schema):
    def loads_value(self, app: Any, message: Any, **options: Any) -> Batch:
        return message.value


class _ConsumerOnly(faust.App.BootStrategy):  # type: ignore[misc, valid-type]
    """Faust's producer reports no failed send to its caller, so the outbox sends instead."""

    enable_kafka_producer = False
    enable_web = False
    enable_sensors = False


class _App(faust.App):
    BootStrategy = _ConsumerOnly


class StageAgent:
    """Each stage has an app and a consumer group of its own, so a full queue in one cannot block another."""

    def __init__(
        self, step: Step[Any], outbox: Outbox, metrics: Metrics, thread: Executor, scratch: Path
    ) -> None:
        self.step = step
        self.finished_at = time.monotonic()
        self._outbox = outbox
        self._metrics = metrics
        self._thread = thread
        self._work: Future[Any] | None = None
        self._failure: BaseException | None = None
        self._failed = asyncio.Event()

        settings = step.settings
        group = f"{settings.group or f'decloak.{settings.prefix}'}.{step.name}"
        self.app = _App(
            group,
            loop=asyncio.get_running_loop(),
            datadir=scratch / step.name,
            broker_commit_interval=1,
            stream_recovery_delay=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        self.app.finalize()
        self.app.transport.Consumer = BatchConsumer  # type: ignore[misc]
        self.consumer: BatchConsumer = self.app.consumer  # type: ignore[assignment]
        self.consumer.limit = min(FIRST_BATCH, settings.batch_records)
        self.consumer.options = {
            **client_options(settings),
            **FETCH_OPTIONS,
            "group_id": group,
            # Skipping on an inner topic would lose comments that an earlier stage has acknowledged.
            "auto_offset_reset": settings.start if step.name == "match" else "earliest",
            "session_timeout_ms": int(settings.session_seconds * 1000),
            "heartbeat_interval_ms": int(min(settings.session_seconds / 3, 1) * 1000),
            "rebalance_timeout_ms": REBALANCE_SECONDS * 1000,
            "request_timeout_ms": (REBALANCE_SECONDS + 5) * 1000,  # a join waits for the slowest member
        }
        topic = self.app.topic(step.route[0], schema=_BatchSchema())
        self.app.agent(topic, name=step.name)(self._agent)

    async def _agent(self, stream: Any) -> None:
        async for event in stream.noack().events():
            batch: Batch = event.message.value
            if batch.taken or not batch.assignment.active:
                continue
            batch.taken = True
            try:
                await self._handle(batch)
                event.ack()
            except Exception as error:
                # Faust would restart the agent and carry on. Stopping keeps the batch for the next worker.
                self._failure = error
                self._failed.set()
            finally:
                batch.finished.set()

    async def _handle(self, batch: Batch) -> None:
        step = self.step

        def timed() -> tuple[list[Passed | Refused], float]:
            began = time.monotonic()
            return step.run(batch.records), time.monotonic() - began

        outcomes, seconds = await self._in_thread(timed)
        passed, refused = await deliver(self._outbox, outcomes, step.name, step.route[1], step.topics.dead)

        self.finished_at = time.monotonic()
        size, limit = len(batch.records), self.consumer.limit
        self._metrics.count_batch(step.name, size, size / limit, seconds, passed, refused)
        if size >= limit or seconds > BATCH_SECONDS:
            affordable = int(size * BATCH_SECONDS / max(seconds, 1e-6))
            self.consumer.limit = max(1, min(affordable, 4 * limit, step.settings.batch_records))

    async def _in_thread(self, work: Callable[[], Any]) -> Any:
        self._work = self._thread.submit(work)
        return await asyncio.wrap_future(self._work)

    @property
    def busy(self) -> bool:
        return self._work is not None and not self._work.done()

    async def load(self) -> None:
        await self._in_thread(self.step.check)

    async def run(self) -> None:
        """Join the group and consume. Returns only by raising what went wrong."""
        await self.app.start()
        await self.app.wait(self._failed.wait())
        raise self._failure or self.app.crash_reason or RuntimeError("Faust stopped by itself")

    async def stop(self) -> None:
        """Finish the batch in hand, commit and leave the group."""
        if self.app.started:
            await self.app.stop()
        if self._failure is not None:
            raise self._failure
