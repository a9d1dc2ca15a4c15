"""One stage as a Faust app with one agent. The order of work, sends and acknowledgement is all here."""

import asyncio
import itertools
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import faust
import structlog
from aiokafka import TopicPartition

from agents.batches import Batch, BatchQueues, Work
from agents.connection import client_options
from agents.consumer import BatchConsumer
from agents.delivery import deliver, log_outcomes
from agents.metrics import Metrics
from agents.offsets import log_loss, start_new_group
from agents.outbox import Outbox
from agents.reading import FETCH_OPTIONS
from agents.step import Outcome, Step
from agents.transactions import TransactionFailed, Transactions
from agents.values import RegistryUnreachable
from agents.waiting import GivenUp, Waiting

log = structlog.get_logger()

# Short batches keep a stop or a rebalance quick, however slow the model is.
BATCH_SECONDS = 2
FIRST_BATCH = 8
# A transaction costs the brokers much the same whatever it holds, so a stage that is behind commits seldom.
BATCHES_A_TRANSACTION = 8
TRANSACTION_GATHER_SECONDS = 1
REBALANCE_SECONDS = 120
REGISTRY_RETRY_SECONDS = 2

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


class ModelThread(ThreadPoolExecutor):
    """A worker's stages take turns. In threads of their own they fight for the GIL at each operation."""

    def __init__(self) -> None:
        super().__init__(1, thread_name_prefix="stages")
        self.turn = asyncio.Lock()  # a batch is made up once it has this, so it holds the latest records


class StageAgent:
    """Each stage has an app and a consumer group of its own, so a full queue in one cannot block another."""

    def __init__(
        self, step: Step[Any], outbox: Outbox, metrics: Metrics, thread: ModelThread, scratch: Path
    ) -> None:
        self.step = step
        self.finished_at = time.monotonic()
        self.waiting = Waiting()
        self._outbox = outbox
        self._metrics = metrics
        self._thread = thread
        self._work: Future[Any] | None = None
        self._failure: BaseException | None = None
        self._failed = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        settings = step.settings
        exactly_once = settings.delivery == "exactly-once"
        self._queues = BatchQueues(
            min(FIRST_BATCH, settings.batch_records), BATCHES_A_TRANSACTION if exactly_once else 1
        )
        metrics.add_stage(step.name)

        group = self._group = f"{settings.group or f'decloak.{settings.prefix}'}.{step.name}"
        self.app = _App(
            group,
            loop=asyncio.get_running_loop(),
            env={},  # or variables such as APP_VERSION and BROKER_URL override these arguments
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
        self.consumer.queues = self._queues
        self.consumer.topic = step.route[0]
        self.consumer.waiting = self.waiting
        self.consumer.report_loss = self._report_loss
        if exactly_once:
            self.consumer.exactly_once = Transactions(step, group, self._finish)
        self.consumer.options = {
            **client_options(settings),
            **FETCH_OPTIONS,
            "group_id": group,
            "session_timeout_ms": int(settings.session_seconds * 1000),
            "heartbeat_interval_ms": int(min(settings.session_seconds / 3, 1) * 1000),
            "rebalance_timeout_ms": REBALANCE_SECONDS * 1000,
            "request_timeout_ms": (REBALANCE_SECONDS + 5) * 1000,  # a join waits for the slowest member
        }
        topic = self.app.topic(step.route[0], schema=_BatchSchema())
        self.app.agent(topic, name=step.name)(self._agent)

    async def _agent(self, stream: Any) -> None:
        async for event in stream.noack().events():
            self._queues.add(event.message.value)

    async def _repeat(self, turn: Callable[[], Awaitable[None]]) -> None:
        """Faust would restart a failed agent and carry on. Stopping keeps its batch for the next worker."""
        try:
            while True:
                await turn()
        except Exception as error:
            self._failure = self._failure or error
            self._queues.close()
            self._failed.set()

    async def _compute(self) -> None:
        """Hold the batch while the schema registry is away, but not a rebalance, a stop or another stage."""
        queues = self._queues
        await queues.until(queues.can_compute)
        with ExitStack() as outage:
            for attempt in itertools.count():
                try:
                    async with self._thread.turn:
                        if queues.can_compute():
                            with queues.computing() as work:
                                await self._run_step(work)
                    return
                except RegistryUnreachable as error:
                    log.warning("registry_unreachable", stage=self.step.name, detail=str(error))
                if not attempt:
                    outage.enter_context(self.waiting.held())
                await asyncio.sleep(REGISTRY_RETRY_SECONDS)

    async def _run_step(self, work: Work) -> None:
        records = work.records

        def timed() -> tuple[list[Outcome], float]:
            began = time.monotonic()
            return self.step.run(records), time.monotonic() - began

        work.outcomes, seconds = await self._in_thread(timed)
        self._fit_batch_limit(len(records), seconds)

    async def _send(self) -> None:
        """Only one send is under way at a time, so outputs and acknowledgements keep the input's order."""
        step, queues = self.step, self._queues
        await queues.until(queues.can_send)
        if self.consumer.exactly_once:
            await queues.until_at_most(TRANSACTION_GATHER_SECONDS, lambda: not queues.is_gathering())
        with suppress(GivenUp, TransactionFailed), queues.sending() as work, self.waiting.held():
            last = work.batches[-1]
            if transactions := self.consumer.exactly_once:
                await self.consumer.unless_deleted(last, transactions.commit(last.positions, work.outcomes))
            else:
                self._finish(
                    await deliver(self._outbox, work.outcomes, step.name, step.route[1], step.topics.dead)
                )
            self.consumer.acknowledge(last)
            self.finished_at = time.monotonic()

    def _finish(self, outcomes: Sequence[Outcome]) -> None:
        log_outcomes(outcomes, self.step.name)
        self._metrics.count_outcomes(self.step.name, outcomes)

    def _report_loss(self, partition: TopicPartition, offsets: range) -> None:
        log_loss(partition, offsets, stage=self.step.name)
        self._metrics.count_lost(self.step.name, len(offsets))

    def _fit_batch_limit(self, size: int, seconds: float) -> None:
        step, limit = self.step, self._queues.limit
        self._metrics.time_batch(step.name, size / limit, seconds)
        if size >= limit or seconds > BATCH_SECONDS:
            affordable = int(size * BATCH_SECONDS / max(seconds, 1e-6))
            self._queues.limit = max(1, min(affordable, 4 * limit, step.settings.batch_records))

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
        # Only the input: skipping on an inner topic would lose what an earlier stage has acknowledged.
        if (topic := self.step.route[0]) == self.step.topics.input:
            await start_new_group(self.step.settings, self._group, topic)
        # They outlive this call, so that `stop` can finish what they have started.
        self._tasks = [asyncio.create_task(self._repeat(each)) for each in (self._compute, self._send)]
        await self.app.start()
        await self.app.wait(self._failed.wait())
        raise self._failure or self.app.crash_reason or RuntimeError("Faust stopped by itself")

    async def stop(self) -> None:
        """Finish the batches that have been started, commit and leave the group."""
        self._queues.close()
        if self.app.started:
            await self.app.stop()
        for task in self._tasks:
            task.cancel()
        if self.consumer.exactly_once:
            await self.consumer.exactly_once.close()
        if self._failure is not None:
            raise self._failure
