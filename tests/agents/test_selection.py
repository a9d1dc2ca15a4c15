import asyncio

import pytest

from agents.reading import LAST_OFFSET, open_reader
from agents.selection import OLDEST, RecordSelection, parse_offsets, parse_share, parse_time
from agents.settings import StreamSettings
from pipeline.errors import DecloakError
from pipeline.records import now_ms


@pytest.mark.parametrize(
    "typed",
    [
        "2026-12-25",
        "20261225",
        "2026-12-25 00:00",
        " 2026-12-25t00:00:00z",
        "2026-12-25T08:00+08:00",
        "1798156800000",
    ],
)
def test_a_time_may_be_written_in_several_ways(typed):
    assert parse_time(typed) == 1798156800000


def test_an_age_counts_back_from_now():
    assert now_ms() - 5_400_000 <= parse_time("1.5H") <= now_ms() - 5_400_000


def test_offsets_may_be_open_ended_and_name_partitions():
    assert parse_offsets(["5:", "0=:7, 2=3-4"]) == {
        None: range(5, LAST_OFFSET),
        0: range(OLDEST, 7),
        2: range(3, 4),
    }


@pytest.mark.parametrize(
    ("parse", "typed", "cause"),
    [
        (parse_time, "1798156800", "seconds"),
        (parse_time, "yesterday", "no time"),
        (parse_offsets, ["9:3"], "ends before"),
        (parse_offsets, ["12"], "no range"),
        (parse_offsets, ["1=0:3", "1=5:9"], "second range"),
        (parse_share, "0/2", "no share"),
    ],
)
def test_a_mistake_is_named(parse, typed, cause):
    with pytest.raises(ValueError, match=cause):
        parse(typed)


def selected(kafka, topic, selection):
    async def read():
        async with open_reader(StreamSettings(broker=kafka.address), topic) as reader:
            return sorted([int(each.value) async for records in selection.read(reader) for each in records])

    return asyncio.run(read())


def test_times_select_by_each_records_own_stamp_even_out_of_order(kafka, prefix):
    base, stamps = now_ms() - 100_000, [1, 20, 99, 5, 30, 50, 25, 70]
    kafka.send(prefix, [(str(stamp), {"partition": 0, "timestamp": base + stamp}) for stamp in stamps])

    assert selected(kafka, prefix, RecordSelection(base + 20, base + 50)) == [20, 25, 30]
    assert selected(kafka, prefix, RecordSelection(since=base + 100)) == []


def test_offsets_and_shares_select_partitions(kafka, prefix):
    kafka.send(prefix, [(str(number), {"partition": number // 10}) for number in range(30)])

    assert selected(kafka, prefix, RecordSelection(offsets=parse_offsets(["1=8:99"]))) == [18, 19]
    assert selected(kafka, prefix, RecordSelection(offsets=parse_offsets([":1", "1=9:"]))) == [0, 19, 20]
    halves = [selected(kafka, prefix, RecordSelection(share=(k, 2))) for k in (1, 2)]
    assert all(halves) and sorted(halves[0] + halves[1]) == list(range(30))
    with pytest.raises(DecloakError, match="no partition 7"):
        selected(kafka, prefix, RecordSelection(offsets=parse_offsets(["7=0:"])))
