"""Choosing part of a topic by time, offset and partition, as people type those."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiokafka import ConsumerRecord

from agents.reading import LAST_OFFSET, TopicReader
from pipeline.errors import DecloakError
from pipeline.records import Source, now_ms

OLDEST = -1  # the start of a range that names none
LATE_RUN = 10_000  # so many records in a row stamped past `until` end a partition's range

_UNIT_MS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}


def parse_time(typed: str) -> int:
    """Epoch milliseconds from an ISO time (UTC unless it names a zone), an age such as 2h, or themselves."""
    typed = typed.strip()
    if age := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhd])", typed.lower()):
        return now_ms() - int(float(age[1]) * _UNIT_MS[age[2]])
    if re.fullmatch(r"\d{10}", typed):
        raise ValueError(f"{typed} looks like seconds; times are epoch milliseconds, so add 000")
    try:
        time = datetime.fromisoformat(typed.upper())
    except ValueError:
        if re.fullmatch(r"\d{1,15}", typed):
            return int(typed)
        raise ValueError(f"{typed!r} is no time: write 2026-01-31T08:00, 2h, or epoch milliseconds") from None
    return round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000)


def parse_offsets(typed: Sequence[str]) -> dict[int | None, range]:
    """[PARTITION=]START:END, with END left out of the range. The key None stands for every partition."""
    ranges: dict[int | None, range] = {}
    for part in (part.replace(" ", "") for each in typed for part in each.split(",")):
        found = re.fullmatch(r"(?:(\d+)[=:])?(\d{0,18})(?::|-|\.\.)(\d{0,18})", part)
        if found is None:
            raise ValueError(f"{part!r} is no range: write START:END or PARTITION=START:END, such as 0:500")
        partition = int(found[1]) if found[1] else None
        offsets = range(int(found[2] or OLDEST), int(found[3] or LAST_OFFSET))
        if offsets.start > offsets.stop:
            raise ValueError(f"{part} ends before it starts")
        if ranges.setdefault(partition, offsets) is not offsets:
            raise ValueError(f"{part} is a second range for the same partitions")
    return ranges


def parse_share(typed: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", typed.replace(" ", ""))
    if found is None or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError(f"{typed!r} is no share: write K/N with K from 1 to N, such as 2/3")
    return int(found[1]), int(found[2])


@dataclass(frozen=True, slots=True)
class RecordSelection:
    since: int | None = None
    until: int | None = None
    offsets: dict[int | None, range] = field(default_factory=dict)
    share: tuple[int, int] = (1, 1)

    def admits(self, record: ConsumerRecord | Source) -> bool:
        """Producers set the stamps, so a range of offsets may hold records from outside the times."""
        early = self.since is not None and record.timestamp < self.since
        return not early and (self.until is None or record.timestamp < self.until)

    async def ranges(self, reader: TopicReader) -> dict[int, range]:
        """Each chosen partition's offsets, ending no later than the topic ends now."""
        extent = await reader.extent()
        if unknown := sorted(
            number for number in self.offsets if number is not None and number not in extent
        ):
            raise DecloakError(f"{reader.topic} has no partition {unknown[0]}, only 0 to {len(extent) - 1}.")
        starts = await reader.first_offsets_at(self.since) if self.since is not None else None
        ends = await reader.first_offsets_at(self.until) if self.until is not None else {}
        chosen = {}
        for number, held in extent.items():
            wanted = self.offsets.get(number, self.offsets.get(None)) if self.offsets else held
            if wanted is None or number % self.share[1] != self.share[0] - 1:
                continue
            start = max(held.start, wanted.start, 0 if starts is None else starts.get(number, held.stop))
            stop = min(held.stop, wanted.stop)
            if wanted.start != OLDEST:
                reader.note_loss(number, range(wanted.start, min(held.start, wanted.stop)))
            if number in ends:
                stop = min(
                    stop, await self._last_in_time(reader, number, range(max(start, ends[number]), stop))
                )
            chosen[number] = range(start, max(start, stop))
        return chosen

    async def _last_in_time(self, reader: TopicReader, partition: int, rest: range) -> int:
        """One record stamped in the future must not cut off all that follow it."""
        stop, late = rest.start, 0
        async with aclosing(reader.read({partition: rest})) as batches:
            async for records, _ in batches:
                for record in records:
                    stop, late = (record.offset + 1, 0) if record.timestamp < self.until else (stop, late + 1)
                    if late >= LATE_RUN:
                        return stop
        return stop

    async def read(self, reader: TopicReader) -> AsyncGenerator[list[ConsumerRecord], None]:
        async for records, _ in reader.read(await self.ranges(reader)):
            yield [record for record in records if self.admits(record)]
