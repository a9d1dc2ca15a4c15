"""Exactly-once delivery: a partition's outputs, dead letters and offset commit together or not at all.

aiokafka commits a transaction's offsets without the group's generation, so the group cannot fence a zombie.
Each input partition therefore has a transactional id of its own. A new owner first takes that id, which
fences whoever held it and ends their transaction, and only then reads the committed offset.
"""

import asyncio
import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import structlog
from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, KafkaTimeoutError, ProducerFenced
from aiokafka.producer.message_accumulator import BatchBuilder

from agents.client import FailoverClient
from agents.connection import client_options
from agents.delivery import deliver
from agents.outbox import BATCH_BYTES, RETRY_SECONDS, TOO_LARGE, Outbox
from agents.step import Outcome, Step
from pipeline.errors import DecloakError

log = structlog.get_logger()

IDLE_COMMIT_SECONDS = 1  # between commits of an offset that has passed only markers and aborted records
TRANSACTION_SECONDS = 30  # aiokafka would retry for ever, even on a partition that no longer exists
MOST_REFUSALS = 3  # in a row, before they count as a fault in the set-up


class TransactionFailed(Exception):
    """Whether it committed is unknown, so its partition must be taken over afresh."""


class _TransactionalOutbox(Outbox):
    async def _send_batch(self, batch: BatchBuilder, topic: str, partition: int) -> None:
        place = TopicPartition(topic, partition)
        confirmed = await self._producer.send_batch(batch, topic, partition=partition)
        queued = self._producer._message_accumulator._batches[place][-1]
        try:
            await confirmed
        except TOO_LARGE:
            if queued.retry_count > 1:
                raise KafkaTimeoutError from None  # an earlier try may have been written
            # aiokafka leaves a gap in the sequence, for which the broker would refuse every later batch.
            self._producer._txn_manager.increment_sequence_number(place, -batch.record_count())
            raise

    async def _wait_or_give_up(self, error: KafkaError, topic: str) -> None:
        """aiokafka has retried all that it safely can, and would go on to commit without these records."""
        raise error


@dataclass(slots=True)
class _PartitionWriter:
    producer: AIOKafkaProducer
    outbox: Outbox
    offset: int | None = None
    committed_at: float = 0


class Transactions:
    """One stage's transactional producers. `finished` gets each partition's outcomes once they commit."""

    def __init__(self, step: Step[Any], group: str, finished: Callable[[Sequence[Outcome]], None]) -> None:
        self._step = step
        self._group = group
        self._finished = finished
        self._writers: dict[TopicPartition, _PartitionWriter] = {}
        self._refusals: Counter[TopicPartition] = Counter()

    async def take_over(self, partitions: Collection[TopicPartition]) -> None:
        await self.close()
        await _all([self._start(partition) for partition in partitions])

    def note_committed(self, offsets: Mapping[TopicPartition, int]) -> None:
        for partition, offset in offsets.items():
            self._writers[partition].offset = offset

    async def commit(self, positions: Mapping[TopicPartition, int], outcomes: Sequence[Outcome]) -> None:
        """One transaction for each partition that has moved, all at once."""
        shares = defaultdict(list)
        for each in outcomes:
            shares[TopicPartition(each.read.topic, each.read.partition)].append(each)
        idle_since = time.monotonic() - IDLE_COMMIT_SECONDS
        for partition, offset in positions.items():
            writer = self._writers[partition]
            if offset != writer.offset and writer.committed_at < idle_since:
                shares.setdefault(partition, [])
        await _all([self._transact(each, positions[each], share) for each, share in shares.items()])

    async def close(self) -> None:
        """Drop the producers without flushing. The next owner, or else the broker, aborts what is open."""
        writers, self._writers = self._writers, {}
        await asyncio.gather(*(_discard(writer.producer) for writer in writers.values()))

    def _id(self, partition: TopicPartition) -> str:
        return f"{self._group}.{partition.topic}.{partition.partition}"

    async def _start(self, partition: TopicPartition) -> None:
        settings = self._step.settings
        while True:
            producer = AIOKafkaProducer(
                **client_options(settings), transactional_id=self._id(partition), max_batch_size=BATCH_BYTES
            )
            FailoverClient.install(producer)
            self._writers[partition] = _PartitionWriter(producer, _TransactionalOutbox(producer, settings))
            try:
                async with asyncio.timeout(TRANSACTION_SECONDS):
                    return await producer.start()
            except TimeoutError:  # the last owner's transaction will not end, and aiokafka would not say so
                self._bear(KafkaTimeoutError(), partition)
            except KafkaError as error:
                self._bear(error, partition)
            await _discard(producer)
            await asyncio.sleep(RETRY_SECONDS)

    async def _transact(self, partition: TopicPartition, offset: int, outcomes: Sequence[Outcome]) -> None:
        step, writer = self._step, self._writers[partition]
        producer = writer.producer
        try:
            async with asyncio.timeout(TRANSACTION_SECONDS):
                await producer.begin_transaction()
                outcomes = await deliver(writer.outbox, outcomes, step.name, step.route[1], step.topics.dead)
                await producer.send_offsets_to_transaction({partition: offset}, self._group)
                await producer.commit_transaction()
        except (KafkaError, TimeoutError) as error:
            await _discard(producer)
            self._bear(error if isinstance(error, KafkaError) else KafkaTimeoutError(), partition)
            raise TransactionFailed from None
        except asyncio.CancelledError:
            await _discard(producer)
            raise
        writer.offset, writer.committed_at = offset, time.monotonic()
        del self._refusals[partition]
        self._finished(outcomes)

    def _bear(self, error: KafkaError, partition: TopicPartition) -> None:
        """Put up with an outage or a fence for ever, and with any other error a few times."""
        while type(error) is KafkaError and isinstance(error.__cause__, KafkaError):
            error = error.__cause__
        name = type(error).__name__
        if not (error.retriable or isinstance(error, ProducerFenced | KafkaTimeoutError)):
            self._refusals[partition] += 1
        if self._refusals[partition] >= MOST_REFUSALS:
            step = self._step
            raise DecloakError(
                f"Kafka refuses the transactions of {self._id(partition)} ({name}): check this user's rights "
                f"to that TransactionalId, and its rights to and the configuration of {step.route[1]} "
                f"and {step.topics.dead}."
            ) from None
        log.warning("transaction_failed", transactional_id=self._id(partition), error=name)


async def _all(work: Sequence[Any]) -> None:
    """Let every one end before raising, and raise a fault in the set-up before any other."""
    failures = [each for each in await asyncio.gather(*work, return_exceptions=True) if each is not None]
    if failures:
        raise min(failures, key=lambda failure: isinstance(failure, TransactionFailed))


async def _discard(producer: AIOKafkaProducer) -> None:
    """`stop` would keep retrying what is queued, perhaps into a topic that has since been made anew."""
    producer._closed = True
    sender = producer._sender.sender_task
    if sender is not None:
        sender.cancel()
    await producer.client.close()
    if sender is not None:
        await asyncio.gather(sender, return_exceptions=True)
    # They hold the error that has been reported already, and asyncio would log each as never retrieved.
    queued = itertools.chain(*producer._message_accumulator._batches.values())
    for waiter in producer._txn_manager._transaction_waiter, *(batch._drain_waiter for batch in queued):
        if waiter is not None and waiter.done() and not waiter.cancelled():
            waiter.exception()
