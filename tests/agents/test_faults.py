"""The fault run in short, and proof that its checker can fail."""

import json
from contextlib import closing

import pytest
from confluent_kafka import Message

from agents.broker.java import JavaBroker
from tests.support.faults.checker import check
from tests.support.faults.run import FaultRun


def test_nothing_is_lost_through_kills_rebalances_a_broker_restart_and_rejected_sends(java, tmp_path):
    with closing(JavaBroker()) as broker:
        broker.start()
        found = FaultRun(broker, "comments", tmp_path).run(comments=4000, rounds=1)

    assert found.broken == {}
    assert found.counts["dead letters"] > 2 and found.counts["tombstones"] > 0


def verdict(offset, key=b"k", **changes):
    source = {"topic": "in", "partition": 0, "offset": offset}
    fields = {
        "id": f"in:0:{offset}",
        "text": "t",
        "unveiled": "t",
        "spans": [],
        "label": "normal",
        "versions": {},
    }
    return Message(key=key, value=json.dumps(fields | {"source": source} | changes).encode())


def letter(offset):
    return Message(headers=[(name, b"in:0:%d" % offset) for name in ("decloak.id", "decloak.source")])


@pytest.mark.parametrize(
    ("labeled", "dead", "broken"),
    [
        ([verdict(0), verdict(1), verdict(0)], [], []),
        ([verdict(0)], [], ["nothing lost"]),
        ([verdict(1), verdict(0)], [], ["one key in order"]),
        ([verdict(0), verdict(1), verdict(1, label="hate")], [], ["duplicates agree"]),
        ([verdict(0), verdict(1), verdict(1, id="new")], [], ["the same id and text"]),
        ([verdict(0), verdict(1), verdict(2)], [], ["nothing aborted or invented"]),
        ([verdict(0), verdict(1, key=None)], [], ["key and headers kept"]),
        ([verdict(0)], [letter(1)], ["no good comment among the dead"]),
    ],
)
def test_the_checker_sees_each_broken_promise(labeled, dead, broken):
    inputs = [Message(topic="in", partition=0, offset=n, key=b"k", value=b'{"text": "t"}') for n in range(2)]

    assert list(check(inputs, labeled, dead).broken) == broken
