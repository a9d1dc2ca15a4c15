"""Faust's consumer, mended so that it cannot commit past unfinished work.

Stock Faust tracks each offset, drops a fetch that meets a rebalance, crawls over offset gaps and hides
fatal group errors. Here one fetch is one event, events are acknowledged in order, and what is committed is
aiokafka's own position after the last such fetch. Each assignment starts from the committed offsets, so
giving up a batch takes only a rejoin. This leans on private parts of Faust and aiokafka, which is why both
are pinned.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar, cast

import structlog
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.cluster import ClusterMetadata
from aiokafka.errors import (
    CommitFailedError,
    IllegalStateError,
    KafkaConnectionError,
    KafkaTimeoutError,
    NoOffsetForPartitionError,
    OffsetOutOfRangeError,
)
from faust.transport.drivers import aiokafka as driver
from faust.types.tuples import TP, ConsumerMessage
from mode import Service
from mode.threads import WorkerThread

from agents.batches import Batch, BatchQueues
from agents.client import FailoverClient
from agents.offsets import OffsetRecovery, committed_offsets
from agents.transactions import TransactionFailed, Transactions
from agents.waiting import GivenUp, Waiting, unless

log = structlog.get_logger()

Result = TypeVar("Result")

POLL_MS = 500
GATHER_SECONDS = 0.01  # between fetches while the stage is busy, or each record would cost one
OFFER_SECONDS = 0.25


class _DaemonThread(WorkerThread):
    """Cannot keep a failed worker alive by waiting on a broker that is gone."""

    def start(self) -> None:
        self.daemon = True
        super().start()


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    Worker = _DaemonThread

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        owner = cast(BatchConsumer, self.consumer)
        kafka = AIOKafkaConsumer(**owner.options, auto_offset_reset="none")
        FailoverClient.install(kafka).cluster.add_listener(owner.notice_deletion)
        return kafka

    async def on_thread_stop(self) -> None:
        with suppress(asyncio.CancelledError):  # aiokafka leaks one when it stops between retries of a fetch
            await super().on_thread_stop()
        if self._consumer is not None:
            await self._consumer._client.close()


class BatchConsumer(driver.Consumer):
    options: dict[str, Any]  # for aiokafka; Faust has no setting for read_committed
    topic: str
    queues: BatchQueues
    waiting: Waiting
    report_loss: Callable[[TopicPartition, range], None]
    exactly_once: Transactions | None = None  # which then commits the offsets
    _prepared: Any = None  # the assignment whose positions are ours
    _deleted: Any = None  # the assignment whose topic was deleted
    _acknowledged: Batch | None = None
    _committed: tuple[int, dict[TopicPartition, int]] | None = None
    _ready_generation: int | None = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._recovery = OffsetRecovery()

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    @property
    def _kafka(self) -> AIOKafkaConsumer:
        return self._thread._ensure_consumer()

    @property
    def _assignment(self) -> Any:
        subscription = self._thread._consumer and self._kafka._subscription.subscription
        return subscription and subscription.assignment

    async def _on_thread(self, call: Coroutine[Any, Any, Result]) -> Result:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, self._thread.thread_loop))

    async def _fetch(self, most: int) -> Batch:
        try:
            fetched = await self._kafka.getmany(timeout_ms=POLL_MS, max_records=most)  # raises group errors
        except (NoOffsetForPartitionError, OffsetOutOfRangeError) as error:
            fetched = {}
            self._kafka._subscription._fetch_count = 0  # or aiokafka takes this fetch to be going on for ever
            if isinstance(error, OffsetOutOfRangeError) and self._assignment is self._prepared:
                await self._pass_deleted_records(error)
        assignment = self._assignment
        states = {each: assignment.state_value(each) for each in assignment.tps}
        positions = {each: state.position for each, state in states.items() if state.has_valid_position}
        records = [record for found in fetched.values() for record in found]
        return Batch(records, positions, assignment, self.app.consumer_generation_id)

    async def _pass_deleted_records(self, error: OffsetOutOfRangeError) -> None:
        assignment = self._assignment
        with suppress(GivenUp, KafkaTimeoutError):  # the next fetch meets the same error
            lost = await unless(lambda: not assignment.active, self._recovery.recover(self._kafka, error))
            for partition, offsets in lost.items():
                self.report_loss(partition, offsets)

    async def _drain_messages(self, fetcher: Any) -> None:
        queues = self.queues
        while not (self.should_stop or fetcher.should_stop):
            await queues.until(queues.room)
            batch = await self._on_thread(self._fetch(queues.room()))
            if not queues.admits(batch.assignment):
                await queues.until(queues.is_empty)
                if queues.closed:
                    return
                await self._on_thread(self._rejoin(batch.assignment))
            elif batch.assignment is not self._prepared:
                await queues.until(queues.is_empty)  # or an old batch could commit through a new producer
                with suppress(GivenUp), self.waiting.held():
                    await self._prepare(batch.assignment)
            elif batch.records:
                await self._hand_over(batch)
                await queues.until_at_most(GATHER_SECONDS, lambda: not queues.has_fetched())
            elif queues.is_empty():  # otherwise the next fetch passes the same offsets
                await self._pass_empty(batch)

    async def _prepare(self, assignment: Any) -> None:
        """Fence the last owner, and only then go to the committed offsets. What was fetched is dropped."""

        def moved_on() -> bool:
            return not assignment.active or self._kafka._subscription.reassignment_in_progress

        if self.exactly_once:
            await unless(moved_on, self.exactly_once.take_over(assignment.tps))
        offsets = await self._on_thread(unless(moved_on, self._seek_to_committed(assignment)))
        if self.exactly_once:
            self.exactly_once.note_committed(offsets)
        self._prepared = assignment
        self._acknowledged = Batch([], offsets, assignment, self.app.consumer_generation_id)

    async def _seek_to_committed(self, assignment: Any) -> dict[TopicPartition, int]:
        """Without an offset a partition is read from 0, so that what it has already lost is reported."""
        numbers = [each.partition for each in assignment.tps]
        committed = await committed_offsets(self._kafka, self.topic, numbers, stable=bool(self.exactly_once))
        if not assignment.active:
            raise GivenUp
        offsets = dict.fromkeys(assignment.tps, 0) | committed
        for partition, offset in offsets.items():
            self._kafka.seek(partition, offset)
        return offsets

    async def _pass_empty(self, batch: Batch) -> None:
        """It may still have passed markers and aborted records."""
        try:
            if self.exactly_once:
                with self.waiting.held():
                    await self.unless_deleted(batch, self.exactly_once.commit(batch.positions, []))
            self._acknowledged = batch
        except (GivenUp, TransactionFailed):
            self.queues.abandon(batch.assignment)

    async def _rejoin(self, assignment: Any) -> None:
        """This also tells a zombie that its partitions have gone, before it fences their rightful owner."""
        if assignment.active and not self._kafka._subscription.reassignment_in_progress:
            self._kafka._coordinator.request_rejoin()
        while assignment.active:
            self._kafka._coordinator.check_errors()
            with self._kafka._subscription.fetch_context():  # aiokafka will not rejoin for an idle consumer
                await asyncio.sleep(0.05)

    def notice_deletion(self, cluster: ClusterMetadata) -> None:
        assignment = self._assignment
        known = assignment is self._deleted
        if assignment and assignment.tps and not known and not cluster.partitions_for_topic(self.topic):
            self._deleted = assignment
            self._kafka._coordinator.request_rejoin()

    async def unless_deleted(self, batch: Batch, commit: Coroutine[Any, Any, Result]) -> Result:
        """A commit is retried until the topic exists again, and would then skip the new topic's records."""
        return await unless(lambda: batch.assignment is self._deleted, commit)

    @Service.task
    async def _raise_group_errors(self) -> None:
        """Nothing fetches until the first assignment, so a refused join would otherwise go unnoticed."""
        while not self.should_stop:
            await self.sleep(1)
            coordinator = self._thread._consumer and self._kafka._coordinator
            if error := coordinator and coordinator._pending_exception:
                raise error

    async def _hand_over(self, batch: Batch) -> None:
        """Offer the batch until the agent takes it or its partitions are gone. Faust may drop an offer."""
        first = batch.records[0]
        partition = TP(first.topic, first.partition)
        while self.queues.admits(batch.assignment) and not batch.taken.is_set():
            if not (self.flow_active and self._ready_generation == self.app.consumer_generation_id):
                await asyncio.sleep(0.05)
                continue
            message = ConsumerMessage(
                *partition, first.offset, 0, 0, [], None, batch, None,  # type: ignore[arg-type]
                0, 0, partition, generation_id=self._ready_generation,
            )  # fmt: skip
            await self.callback(message)
            with suppress(TimeoutError):
                async with asyncio.timeout(OFFER_SECONDS):
                    await batch.taken.wait()

    async def perform_seek(self) -> None:
        """Faust calls this when a new assignment is ready for events."""
        self._ready_generation = self.app.consumer_generation_id

    def ack(self, message: Any) -> bool:
        """Faust also acknowledges events that it drops, so only `acknowledge` moves the offsets."""
        return False

    def acknowledge(self, batch: Batch) -> None:
        """The broker has confirmed the outputs of this batch, and of all those before it."""
        self._acknowledged = batch

    async def wait_empty(self) -> None:
        """Before a rebalance or a stop: let the agent finish what it has started, then commit."""
        self.queues.abandon(self._assignment)
        await self.queues.until(self.queues.is_empty)
        await self.maybe_wait_for_commit_to_finish()
        await self.commit()

    async def force_commit(self, topics: Any = None, start_new_transaction: bool = True) -> bool:
        batch = self._acknowledged
        if (
            self.exactly_once
            or batch is None
            or not batch.positions
            or self._committed == (batch.generation, batch.positions)
        ):
            return False
        try:
            await self._on_thread(self.unless_deleted(batch, self._commit_positions(batch)))
        except (CommitFailedError, IllegalStateError, GivenUp):
            log.warning("commit_lost", group=self.app.conf.id)  # the new owner repeats the work
            return False
        self._committed = (batch.generation, batch.positions)
        return True

    async def _commit_positions(self, batch: Batch) -> None:
        if batch.assignment.active:
            await self._kafka.commit(batch.positions)

    async def verify_all_partitions_active(self) -> None:
        """Faust's stall warnings read the per-offset records that are not kept here; `lag` replaces them."""

    async def lag(self) -> dict[int, int] | None:
        """Unfinished records in each partition. None outside the group; a KafkaError if Kafka is at fault."""
        if self._thread._consumer is None or self._kafka._fetcher is None:
            raise KafkaConnectionError
        batch = self._acknowledged
        if self.app.rebalancing or batch is None or not batch.assignment.active:
            await self._on_thread(self._reach_coordinator())
            return None
        if not batch.assignment.tps:
            await self._on_thread(self._reach_coordinator())
            return {}
        ends = await self._on_thread(self._kafka.end_offsets(list(batch.assignment.tps)))
        return {each.partition: max(0, ends[each] - at) for each, at in batch.positions.items()}

    async def _reach_coordinator(self) -> None:
        coordinator = self._kafka._coordinator
        if not (
            await self._kafka._client.force_metadata_update()
            and coordinator
            and coordinator.coordinator_id is not None
        ):
            raise KafkaConnectionError
