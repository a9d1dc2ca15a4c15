"""Sending records in order, and returning only once the broker has confirmed them."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import lru_cache

import structlog
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, KafkaTimeoutError, MessageSizeTooLargeError, RecordListTooLargeError
from aiokafka.partitioner import murmur2

from agents.connection import connected
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

log = structlog.get_logger()

Headers = Sequence[tuple[str, bytes | None]]

BATCH_BYTES = 256 * 1024
ORDINARY_BYTES = 4096  # a topic that refuses this much is at fault, not the record
RETRY_SECONDS = 1
KEYLESS_RUN = 32  # records that share a partition, since each partition written to costs a batch


@dataclass(frozen=True, slots=True, eq=False)
class Outgoing:
    topic: str
    value: bytes
    key: bytes | None = None
    headers: Headers = ()

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value or b"") for name, value in self.headers)
        return len(self.value) + len(self.key or b"") + headers


_remembered_hash = lru_cache(maxsize=16_384)(murmur2)


def _key_hash(key: bytes) -> int:
    """The hash that Kafka's Java client partitions by."""
    return (_remembered_hash(key) if len(key) <= 128 else murmur2(key)) & 0x7FFFFFFF


class Outbox:
    """Keeps one batch in flight a partition, so that a retried or refused batch is never overtaken."""

    def __init__(self, producer: AIOKafkaProducer, patient: bool) -> None:
        self._producer = producer
        self._patient = patient
        self._turns: dict[str, Iterator[int]] = defaultdict(itertools.count)

    async def send(self, records: Sequence[Outgoing]) -> list[Outgoing]:
        """Return the records that were too large for their topic. All the others are confirmed."""
        counts = {topic: await self._partition_count(topic) for topic in {each.topic for each in records}}
        queues = defaultdict(list)
        for number, record in enumerate(records):
            if number % KEYLESS_RUN == 0:
                turn = next(self._turns[record.topic])
            choice = turn if record.key is None else _key_hash(record.key)
            queues[record.topic, choice % counts[record.topic]].append(record)
        sends = [self._send_queue(queue, *place) for place, queue in queues.items()]
        too_large = []
        for result in await asyncio.gather(*sends, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            too_large += result
        return too_large

    async def reaches_broker(self) -> bool:
        return await self._producer.client.force_metadata_update()

    async def _partition_count(self, topic: str) -> int:
        while True:
            try:
                return len(await self._producer.partitions_for(topic))
            except KafkaError as error:
                await self._wait_or_give_up(error, topic)

    async def _send_queue(self, queue: list[Outgoing], topic: str, partition: int) -> list[Outgoing]:
        too_large = []
        done, most = 0, len(queue)
        while done < len(queue):
            batch = self._producer.create_batch()
            for record in queue[done : done + most]:
                headers = list(record.headers)
                if batch.append(timestamp=None, key=record.key, value=record.value, headers=headers) is None:
                    break
            count = batch.record_count()
            try:
                await (await self._producer.send_batch(batch, topic, partition=partition))
                done, most = done + count, most * 2
            except (MessageSizeTooLargeError, RecordListTooLargeError):
                if count > 1:
                    most = count // 2
                elif queue[done].size > ORDINARY_BYTES:
                    too_large.append(queue[done])
                    done += 1
                else:
                    raise DecloakError(
                        f"The topic {topic} refuses a record of {queue[done].size} bytes: "
                        "raise its max.message.bytes."
                    ) from None
            except KafkaError as error:
                await self._wait_or_give_up(error, topic)
        return too_large

    async def _wait_or_give_up(self, error: KafkaError, topic: str) -> None:
        name = type(error).__name__
        if not (self._patient and (error.retriable or isinstance(error, KafkaTimeoutError))):
            raise DecloakError(
                f"Kafka did not accept records for {topic} ({name}): check the broker, the topic's "
                "configuration and this user's rights."
            ) from None
        log.warning("send_retried", topic=topic, error=name)
        await asyncio.sleep(RETRY_SECONDS)


@asynccontextmanager
async def open_outbox(settings: StreamSettings, patient: bool = False) -> AsyncIterator[Outbox]:
    """A patient outbox waits out a broker outage of any length; another gives up within a minute or two."""
    async with connected(AIOKafkaProducer, settings, acks="all", max_batch_size=BATCH_BYTES) as producer:
        yield Outbox(producer, patient)
