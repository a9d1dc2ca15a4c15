"""The fault run in short, and proof that its checker can fail."""

import asyncio
import json
import socket
from contextlib import closing

import pytest
from aiokafka import AIOKafkaProducer
from confluent_kafka import Message

from agents.connection import connected
from agents.settings import StreamSettings
from tests.support.cluster import Cluster
from tests.support.faults.checker import check
from tests.support.faults.run import FaultRun
from tests.support.faults.workload import Workload
from tests.support.outside import Kafka, wait_for


@pytest.fixture(scope="module")
def cluster(java):
    with closing(Cluster()) as cluster:
        cluster.start()
        yield cluster


def test_each_comment_arrives_once_through_kills_freezes_elections_and_rejected_sends(cluster, tmp_path):
    found = FaultRun(cluster, "comments", tmp_path, "exactly-once", texts=200).run(comments=4000, rounds=1)

    assert found.broken == {}
    assert found.counts["dead letters"] > 2 and found.counts["tombstones"] > 0


def test_at_least_once_goes_on_round_a_frozen_leader_and_a_killed_one(cluster, start, kafka_prefix):
    kafka = Kafka(cluster.address)
    worker, workload = start(broker=cluster.address).ready(), Workload(kafka, kafka_prefix, texts=200)
    node = cluster.busiest()
    workload.feed(1000)

    with cluster.frozen(node):
        cluster.wait_for_election(node)
        kafka.avoid(cluster.brokers[node].address)
        workload.feed(300)
        wait_for(lambda: kafka.drained(kafka_prefix), seconds=90)  # aiokafka's own timeout is 125
        start("match", broker=cluster.address).ready()  # though the frozen broker is among those named
    kafka.avoid(None)
    node = cluster.busiest()
    workload.feed(1000)
    cluster.brokers[node].stop(abruptly=True)
    cluster.wait_for_election(node)
    worker.until(lambda: kafka.drained(kafka_prefix))
    cluster.brokers[node].start()

    found = check(*(kafka.read(kafka_prefix + end) for end in ("", ".labeled", ".dead")))
    assert found.broken == {} and found.counts["verdicts"] == 2300


def test_a_new_client_does_not_wait_on_an_address_that_never_answers(kafka_broker, monkeypatch):
    monkeypatch.setattr("agents.client.CONNECT_SECONDS", 3600)

    async def brokers(settings):
        async with connected(AIOKafkaProducer, settings) as producer:
            return len(producer.client.cluster.brokers())

    async def twenty(settings):  # since each tries the addresses in a random order
        return await asyncio.gather(*(brokers(settings) for _ in range(20)))

    with socket.create_server(("127.0.0.1", 0)) as frozen:
        settings = StreamSettings(broker=f"127.0.0.1:{frozen.getsockname()[1]},{kafka_broker}")
        assert asyncio.run(twenty(settings)) == [1] * 20


INPUTS = [Message(topic="in", partition=0, offset=n, key=b"k", value=b'{"text": "t"}') for n in range(2)]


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
    assert list(check(INPUTS, labeled, dead).broken) == broken


def test_the_checker_sees_a_repeat_where_exactly_once_is_promised():
    assert check(INPUTS, [verdict(0), verdict(1), verdict(0)], [], once=True).broken == {"nothing twice": 1}
