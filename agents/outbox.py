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
from aiokafka.admin.config_resource import ConfigResourceType
from aiokafka.errors import (
    IncompatibleBrokerVersion,
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
    RecordListTooLargeError,
)
from aiokafka.partitioner import murmur2
from aiokafka.producer.message_accumulator import BatchBuilder
from aiokafka.protocol.admin import DescribeConfigsRequest

from agents.connection import connected
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

log = structlog.get_logger()

Headers = Sequence[tuple[str, bytes | None]]

TOO_LARGE = MessageSizeTooLargeError, RecordListTooLargeError

BATCH_BYTES = 256 * 1024
REQUEST_BYTES = 1_046_528  # Event Hubs' limit, and just under the 1 MiB of many others
ENVELOPE_BYTES = 1024  # the most that a request adds to a batch
KAFKAS_MESSAGE_BYTES = 1_048_588  # max.message.bytes, unless someone has set it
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

    def __init__(self, producer: AIOKafkaProducer, settings: StreamSettings, patient: bool = False) -> None:
        self._producer = producer
        self._settings = settings
        self._patient = patient
        self._turns: dict[str, Iterator[int]] = defaultdict(itertools.count)
        self._request_bytes = settings.max_request_bytes or REQUEST_BYTES
        self._in_flight_bytes = 0
        self._room = asyncio.Condition()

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
        too_large: list[Outgoing] = []
        done, most = 0, len(queue)
        while done < len(queue):
            if partition >= await self._partition_count(topic):  # it was deleted, and made anew with fewer
                return too_large + await self.send(queue[done:])
            batch = self._producer.create_batch()
            for record in queue[done : done + most]:
                headers = list(record.headers)
                if batch.append(timestamp=None, key=record.key, value=record.value, headers=headers) is None:
                    break
            count = batch.record_count()
            try:
                async with self._room_for(batch.size() + ENVELOPE_BYTES, topic):
                    await self._send_batch(batch, topic, partition)
                done, most = done + count, most * 2
            except TOO_LARGE:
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

    async def _send_batch(self, batch: BatchBuilder, topic: str, partition: int) -> None:
        await (await self._producer.send_batch(batch, topic, partition=partition))

    @asynccontextmanager
    async def _room_for(self, size: int, topic: str) -> AsyncIterator[None]:
        """Keep all that is in flight within one request's size.

        aiokafka merges a broker's batches into one request, and a broker answers a request that is too
        large only by hanging up, which looks like an outage.
        """
        if size > self._request_bytes and (
            self._settings.max_request_bytes or not await self._is_roomy(topic)
        ):
            raise MessageSizeTooLargeError
        async with self._room:
            await self._room.wait_for(
                lambda: not self._in_flight_bytes or self._in_flight_bytes + size <= self._request_bytes
            )
            self._in_flight_bytes += size
        try:
            yield
        finally:
            self._in_flight_bytes -= size
            async with self._room:
                self._room.notify_all()

    async def _is_roomy(self, topic: str) -> bool:
        """Whether someone has raised the topic's limit, which shows that its brokers take large requests."""
        client = self._producer.client
        request = DescribeConfigsRequest([(ConfigResourceType.TOPIC, topic, ["max.message.bytes"])])
        try:
            (resource,) = (await client.send(client.get_random_node(), request)).to_object()["resources"]
        except IncompatibleBrokerVersion:
            return False
        return any(int(each["config_value"]) > KAFKAS_MESSAGE_BYTES for each in resource["config_entries"])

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
        yield Outbox(producer, settings, patient)
