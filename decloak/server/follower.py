"""Following the verdicts' topic into the store, from its start or from where the store has got to."""

from collections.abc import Callable

import structlog
from aiokafka import ConsumerRecord

from agents.reading import LAST_OFFSET, TopicReader, open_reader
from agents.settings import StreamSettings
from decloak.review import positions
from decloak.review.intake import BATCH
from decloak.review.positions import Fetched, Position
from decloak.server.store import Store
from pipeline.errors import BadRecord
from pipeline.records import Verdict

log = structlog.get_logger()


def read_verdict(value: bytes | None) -> Verdict:
    verdict = Verdict.from_json(value or b"")
    if b"NaN" in (value or b"") or b"Infinity" in (value or b""):  # these parse, but could not be read back
        return Verdict.from_json(verdict.to_json())
    return verdict


async def follow_into(
    store: Store, settings: StreamSettings, topic: str, working: Callable[[], None]
) -> None:
    async with open_reader(settings, topic) as reader:
        ranges = await _unstored(store, reader)
        working()
        async for records, _ in reader.read(ranges, BATCH, endless=True):
            if records:
                await store.write(positions.store, store.intake, topic, [*map(_fetched, records)])


async def _unstored(store: Store, reader: TopicReader) -> dict[int, range]:
    reached = await store.read(positions.load, reader.topic)  # first, as another server may move them on
    ranges = {}
    for number, held in (await reader.extent()).items():
        position = reached.get(number, Position())
        if position.next_offset and await _was_made_anew(reader, number, held, position):
            log.warning("the topic was made anew, and is read again", topic=reader.topic, partition=number)
            position = Position()
            await store.write(positions.save, reader.topic, {number: position})
        if position.next_offset:
            reader.note_loss(number, range(position.next_offset, held.start))
        ranges[number] = range(max(position.next_offset, held.start), LAST_OFFSET)
    return ranges


async def _was_made_anew(reader: TopicReader, number: int, held: range, position: Position) -> bool:
    """It ends before the stored position, or even its first record is later than all that were stored."""
    later = (await reader.first_offsets_at(position.latest_timestamp + 1)).get(number)
    return held.stop < position.next_offset or later == held.start < position.next_offset


def _fetched(record: ConsumerRecord) -> Fetched:
    try:
        verdict = read_verdict(record.value)
    except BadRecord as fault:
        log.warning("verdict skipped", partition=record.partition, offset=record.offset, why=fault.detail)
        verdict = None
    return Fetched(record.partition, record.offset, record.timestamp, verdict)
