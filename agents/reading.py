"""Reading a topic without a consumer group, so that no group's offsets are touched."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from agents.connection import connected
from agents.offsets import OffsetRecovery, log_loss
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

SILENCE_SECONDS = 120
LAST_OFFSET = 2**63 - 1

# A fetch that leaves a busy partition out holds that partition up for this long if the others are idle.
FETCH_OPTIONS = {"isolation_level": "read_committed", "enable_auto_commit": False, "fetch_max_wait_ms": 100}


class TopicReader:
    def __init__(self, consumer: AIOKafkaConsumer, topic: str, numbers: Iterable[int]) -> None:
        self.topic = topic
        self.lost = 0
        self._consumer = consumer
        self._recovery = OffsetRecovery()
        self._assign(numbers)

    def _assign(self, numbers: Iterable[int]) -> None:
        self._partitions = [TopicPartition(self.topic, number) for number in sorted(numbers)]
        self._consumer.assign(self._partitions)
        self._consumer.pause(*self._partitions)
        for partition in self._partitions:
            self._consumer.seek(partition, 0)  # or aiokafka reports that it has no position

    def _move_to(self, left: Mapping[TopicPartition, range]) -> None:
        self._consumer.pause(*self._partitions)
        for partition, offsets in left.items():
            if offsets:
                self._consumer.seek(partition, offsets.start)
                self._consumer.resume(partition)

    def note_loss(self, partition: int, offsets: range) -> None:
        """Offsets that were asked for, and deleted before they were read."""
        if offsets:
            self.lost += len(offsets)
            log_loss(TopicPartition(self.topic, partition), offsets)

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
        self._move_to(left)
        moved_at = time.monotonic()
        while unfinished := [partition for partition, offsets in left.items() if offsets]:
            fetched = await self._fetch({each: left[each] for each in unfinished}, batch_records)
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
            if endless:
                self._include_new_partitions(left)

    def _include_new_partitions(self, left: dict[TopicPartition, range]) -> None:
        numbers = self._consumer.partitions_for_topic(self.topic) or ()
        if (known := len(self._partitions)) < len(numbers):
            self._assign(numbers)
            left |= dict.fromkeys(self._partitions[known:], range(LAST_OFFSET))
            self._move_to(left)

    async def _fetch(
        self, left: Mapping[TopicPartition, range], most: int
    ) -> dict[TopicPartition, list[ConsumerRecord]]:
        try:
            return await self._consumer.getmany(*left, timeout_ms=200, max_records=most)
        except OffsetOutOfRangeError as error:
            for partition, gone in (await self._recovery.recover(self._consumer, error)).items():
                self.note_loss(partition.partition, range(gone.start, min(gone.stop, left[partition].stop)))
            return {}


@asynccontextmanager
async def open_reader(settings: StreamSettings, topic: str) -> AsyncIterator[TopicReader]:
    async with connected(AIOKafkaConsumer, settings, auto_offset_reset="none", **FETCH_OPTIONS) as consumer:
        numbers = (await consumer._client.fetch_all_metadata()).partitions_for_topic(topic)
        if not numbers:
            raise DecloakError(
                f"Kafka at {settings.broker} has no topic {topic}: check --prefix and --input-topic, "
                "or start `decloak run`, which creates it."
            )
        yield TopicReader(consumer, topic, numbers)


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
            number: range(held.start if last is None else max(held.start, held.stop - last), LAST_OFFSET)
            for number, held in (await reader.extent()).items()
        }
        async for records, _ in reader.read(ranges, endless=True):
            yield records
