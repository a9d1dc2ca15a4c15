"""Reading a topic without a consumer group, so that no group's offsets are touched."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager

import structlog
from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from agents.connection import connected
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

log = structlog.get_logger()

SILENCE_SECONDS = 120

# A fetch that leaves a busy partition out holds that partition up for this long if the others are idle.
FETCH_OPTIONS = {"isolation_level": "read_committed", "enable_auto_commit": False, "fetch_max_wait_ms": 100}


class Reader:
    def __init__(self, consumer: AIOKafkaConsumer, topic: str, partitions: list[TopicPartition]) -> None:
        self.topic = topic
        self._consumer = consumer
        self._partitions = partitions

    async def extent(self) -> dict[int, range]:
        """The offsets that each partition holds now, up to any open transaction."""
        starts = await self._consumer.beginning_offsets(self._partitions)
        ends = await self._consumer.end_offsets(self._partitions)
        return {each.partition: range(starts[each], ends[each]) for each in self._partitions}

    async def first_offsets_at(self, time_ms: int) -> dict[int, int]:
        """For each partition that has one, the first offset stamped at or after a time."""
        found = await self._consumer.offsets_for_times(dict.fromkeys(self._partitions, max(time_ms, 0)))
        return {each.partition: at.offset for each, at in found.items() if at is not None}

    async def read(
        self, ranges: Mapping[int, range], batch_records: int = 2000, endless: bool = False
    ) -> AsyncGenerator[tuple[list[ConsumerRecord], dict[int, range]], None]:
        """Batches of the records in `ranges`, each with the offsets that are left after it."""
        left = {TopicPartition(self.topic, number): offsets for number, offsets in ranges.items()}
        self._consumer.pause(*self._partitions)
        for partition, offsets in left.items():
            if offsets:
                self._consumer.seek(partition, offsets.start)
                self._consumer.resume(partition)
        moved_at = time.monotonic()
        while unfinished := [partition for partition, offsets in left.items() if offsets]:
            fetched = await self._fetch(unfinished, batch_records)
            records = [
                r for partition, found in fetched.items() for r in found if r.offset in left[partition]
            ]
            before = dict(left)
            for partition in unfinished:
                # The position also passes aborted records, transaction markers and compacted offsets.
                left[partition] = range(await self._consumer.position(partition), left[partition].stop)
                if not left[partition]:
                    self._consumer.pause(partition)
            if left != before:
                yield records, {each.partition: offsets for each, offsets in left.items()}
                moved_at = time.monotonic()
            elif not endless and time.monotonic() - moved_at > SILENCE_SECONDS:
                raise DecloakError(f"Kafka has stopped serving {self.topic}: check the broker and run again.")

    async def _fetch(
        self, partitions: list[TopicPartition], most: int
    ) -> dict[TopicPartition, list[ConsumerRecord]]:
        try:
            return await self._consumer.getmany(*partitions, timeout_ms=200, max_records=most)
        except OffsetOutOfRangeError as error:
            for partition, offset in error.args[0].items():
                start = (await self._consumer.beginning_offsets([partition]))[partition]
                log.warning("records_expired", partition=partition.partition, first=offset, next=start)
                self._consumer.seek(partition, start)
            return {}


@asynccontextmanager
async def open_reader(settings: StreamSettings, topic: str) -> AsyncIterator[Reader]:
    async with connected(AIOKafkaConsumer, settings, auto_offset_reset="none", **FETCH_OPTIONS) as consumer:
        # Asking for one topic by name would make some brokers create it.
        numbers = (await consumer._client.fetch_all_metadata()).partitions_for_topic(topic)
        if not numbers:
            raise DecloakError(
                f"Kafka at {settings.broker} has no topic {topic}: check --prefix and --input-topic, "
                "or start `decloak run`, which creates it."
            )
        partitions = [TopicPartition(topic, number) for number in sorted(numbers)]
        consumer.assign(partitions)
        consumer.pause(*partitions)
        for partition in partitions:
            consumer.seek(partition, 0)  # or aiokafka reports that it has no position
        yield Reader(consumer, topic, partitions)


async def read_all(settings: StreamSettings, topic: str) -> AsyncGenerator[list[ConsumerRecord], None]:
    """A topic from its start to where it ends now."""
    async with open_reader(settings, topic) as reader:
        async for records, _ in reader.read(await reader.extent()):
            yield records


async def follow(
    settings: StreamSettings, topic: str, last: int | None = 0
) -> AsyncGenerator[list[ConsumerRecord], None]:
    """A topic's new records for ever, after the `last` of each partition, or all of them if it is None."""
    async with open_reader(settings, topic) as reader:
        ranges = {
            number: range(held.start if last is None else max(held.start, held.stop - last), 2**63 - 1)
            for number, held in (await reader.extent()).items()
        }
        async for records, _ in reader.read(ranges, endless=True):
            yield records
