"""Faust's consumer, mended so that it cannot commit past unfinished work.

Stock Faust tracks each offset, drops a fetch that meets a rebalance, crawls over offset gaps and hides
fatal group errors. Here one fetch is one event, the next fetch waits for its acknowledgement, and what is
committed is aiokafka's own position after that fetch. A rebalance resets those positions, so nothing
needs seeking back. This leans on private parts of Faust and aiokafka, which is why both are pinned.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import structlog
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError
from faust.transport.drivers import aiokafka as driver
from faust.types.tuples import TP, ConsumerMessage
from mode import Service
from mode.threads import WorkerThread

log = structlog.get_logger()

Result = TypeVar("Result")

POLL_MS = 500
TOP_UP_MS = 10
OFFER_SECONDS = 0.25


@dataclass(slots=True)
class Batch:
    records: list[ConsumerRecord]
    positions: dict[TopicPartition, int]
    assignment: Any  # aiokafka's; it stops being active when the group has rebalanced
    generation: int
    taken: bool = False
    finished: asyncio.Event = field(default_factory=asyncio.Event)


class _DaemonThread(WorkerThread):
    """Cannot keep a failed worker alive by waiting on a broker that is gone."""

    def start(self) -> None:
        self.daemon = True
        super().start()


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    Worker = _DaemonThread

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(**self.consumer.options)  # type: ignore[attr-defined]

    async def on_thread_stop(self) -> None:
        with suppress(asyncio.CancelledError):  # aiokafka leaks one when it stops between retries of a fetch
            await super().on_thread_stop()
        if self._consumer is not None:
            await self._consumer._client.close()


class BatchConsumer(driver.Consumer):
    options: dict[str, Any]  # for aiokafka; Faust has no setting for read_committed
    limit = 1  # records in the next batch
    _current: Batch | None = None
    _acknowledged: Batch | None = None
    _committed: tuple[int, dict[TopicPartition, int]] | None = None
    _ready_generation: int | None = None

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    @property
    def _kafka(self) -> AIOKafkaConsumer:
        return self._thread._ensure_consumer()

    async def _on_thread(self, call: Coroutine[Any, Any, Result]) -> Result:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call, self._thread.thread_loop))

    async def _fetch(self) -> Batch:
        """aiokafka's buffer dates from the start of the last batch, so add what has arrived since."""
        buffered = await self._take(POLL_MS, self.limit)
        if not 0 < len(buffered.records) < self.limit:
            return buffered
        batch = await self._take(TOP_UP_MS, self.limit - len(buffered.records))
        if batch.assignment is buffered.assignment:  # or else they are fetched again, by their new owner
            batch.records[:0] = buffered.records
        return batch

    async def _take(self, wait_ms: int, most: int) -> Batch:
        fetched = await self._kafka.getmany(timeout_ms=wait_ms, max_records=most)  # raises group errors
        assignment = self._kafka._subscription.subscription.assignment
        states = {each: assignment.state_value(each) for each in assignment.tps}
        positions = {each: state.position for each, state in states.items() if state.has_valid_position}
        records = [record for found in fetched.values() for record in found]
        return Batch(records, positions, assignment, self.app.consumer_generation_id)

    async def _drain_messages(self, fetcher: Any) -> None:
        while not (self.should_stop or fetcher.should_stop):
            batch = self._current = await self._on_thread(self._fetch())
            if not batch.records:
                self._acknowledged = batch  # it may still have passed markers and aborted records
                continue
            await self._hand_over(batch)
            if batch.taken and batch is not self._acknowledged:
                return  # the agent failed, and a later position would pass its batch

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
        while batch.assignment.active and not batch.taken:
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
                    await batch.finished.wait()
        if batch.taken:
            await batch.finished.wait()

    async def perform_seek(self) -> None:
        """Faust calls this when a new assignment is ready for events."""
        self._ready_generation = self.app.consumer_generation_id

    def ack(self, message: Any) -> bool:
        self._acknowledged = message.value
        message.acked = True
        return True

    async def wait_empty(self) -> None:
        """Before a rebalance or a stop: let the agent finish its batch, then commit."""
        if self._current is not None and self._current.taken:
            await self._current.finished.wait()
        await self.maybe_wait_for_commit_to_finish()
        await self.commit()

    async def force_commit(self, topics: Any = None, start_new_transaction: bool = True) -> bool:
        batch = self._acknowledged
        if batch is None or not batch.positions or self._committed == (batch.generation, batch.positions):
            return False
        try:
            await self._on_thread(self._commit_positions(batch))
        except (CommitFailedError, IllegalStateError):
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
        """Unfinished records in each partition, asked of the broker. None while outside the group."""
        batch = self._acknowledged
        if self.app.rebalancing or batch is None or not batch.assignment.active:
            return None
        if len(batch.positions) < len(batch.assignment.tps):
            return None
        if not batch.assignment.tps:
            return {} if await self._on_thread(self._reaches_broker()) else None
        ends = await self._on_thread(self._kafka.end_offsets(list(batch.assignment.tps)))
        return {each.partition: max(0, ends[each] - at) for each, at in batch.positions.items()}

    async def _reaches_broker(self) -> bool:
        return await self._kafka._client.force_metadata_update()
