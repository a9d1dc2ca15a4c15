"""Where a reader stands in a partition: a group's committed offsets, and offsets that no longer exist."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress

import structlog
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import (
    CommitFailedError,
    KafkaError,
    NotCoordinatorError,
    OffsetOutOfRangeError,
    for_code,
)

from agents.connection import connected
from agents.offset_fetch import UNSTABLE_OFFSET_COMMIT, StableOffsetFetch
from agents.settings import StreamSettings

log = structlog.get_logger()

RETRY_SECONDS = 0.1
PAST_END_SECONDS = 15


async def committed_offsets(
    consumer: AIOKafkaConsumer, topic: str, partitions: Collection[int], stable: bool = False
) -> dict[TopicPartition, int]:
    """The group's offsets, for the partitions that have one. `stable` waits for open transactions to end.

    aiokafka's own call takes the error of a coordinator that has just moved for an answer of "no offsets".
    """
    coordinator = consumer._coordinator
    request = StableOffsetFetch(coordinator.group_id, topic, sorted(partitions), stable)
    while partitions:
        try:
            await coordinator.ensure_coordinator_known()
            answer = (await coordinator._send_req(request)).to_object()
            rows = [row for each in answer["topics"] for row in each["partitions"]]
            code = answer["error_code"] or next((row["error_code"] for row in rows if row["error_code"]), 0)
            if not code:
                return {TopicPartition(topic, r["partition"]): r["offset"] for r in rows if r["offset"] >= 0}
            if code != UNSTABLE_OFFSET_COMMIT:
                raise for_code(code)(coordinator.group_id)
        except NotCoordinatorError:
            coordinator.coordinator_dead()
        except KafkaError as error:
            if not error.retriable:
                raise
        await asyncio.sleep(RETRY_SECONDS)
    return {}


async def start_new_group(settings: StreamSettings, group: str, topic: str) -> None:
    """Commit where `start` says, if the group has no offsets. From then on nothing is ever skipped."""
    options = {"group_id": group, "enable_auto_commit": False, "isolation_level": "read_committed"}
    async with connected(AIOKafkaConsumer, settings, **options) as consumer:
        numbers = await consumer._client._wait_on_metadata(topic)
        if await committed_offsets(consumer, topic, numbers):
            return
        partitions = [TopicPartition(topic, number) for number in numbers]
        consumer.assign(partitions)
        consumer.pause(*partitions)
        find = consumer.end_offsets if settings.start == "latest" else consumer.beginning_offsets
        with suppress(CommitFailedError):  # the group has members, so another worker was first
            await consumer.commit(await find(partitions))


class OffsetRecovery:
    """Moves a consumer whose offset is out of range to the oldest record, and says what that skips."""

    def __init__(self) -> None:
        self._past_end: dict[TopicPartition, tuple[int, float]] = {}

    async def recover(
        self, consumer: AIOKafkaConsumer, error: OffsetOutOfRangeError
    ) -> dict[TopicPartition, range]:
        """Return the offsets that were deleted unread."""
        lost = {}
        for partition, offset in error.args[0].items():
            oldest = (await consumer.beginning_offsets([partition]))[partition]
            if offset < oldest:
                lost[partition] = range(offset, oldest)
            elif self._stays_past_end(partition, offset):
                log.error(
                    "offset_past_end", topic=partition.topic, partition=partition.partition, offset=offset
                )
            else:
                await asyncio.sleep(RETRY_SECONDS)
                continue
            consumer.seek(partition, oldest)
        return lost

    def _stays_past_end(self, partition: TopicPartition, offset: int) -> bool:
        """A deposed leader says so too, for a moment, and going back for that would repeat the partition."""
        known, since = self._past_end.get(partition, (None, 0))
        if known != offset or time.monotonic() - since > 2 * PAST_END_SECONDS:
            self._past_end[partition] = offset, time.monotonic()
            return False
        return time.monotonic() - since > PAST_END_SECONDS


def log_loss(partition: TopicPartition, offsets: range, **context: str) -> None:
    place = {"topic": partition.topic, "partition": partition.partition}
    log.error(
        "records_expired", **place, first=offsets.start, next=offsets.stop, count=len(offsets), **context
    )
