"""A broker that hangs up on any request above Event Hubs' limit."""

from contextlib import closing

import pytest

from agents.broker.java import JavaBroker
from tests.agents.support import DELIVERIES, matched_ids
from tests.support.outside import Kafka


@pytest.fixture(scope="module")
def capped(java):
    with closing(JavaBroker(properties={"socket.request.max.bytes": "1046528"})) as broker:
        broker.start()
        yield Kafka(broker.address)


def reasons(kafka, prefix):
    return [dict(each.headers())["decloak.reason"] for each in kafka.read(f"{prefix}.dead")]


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_large_batches_pass_and_a_record_that_cannot_is_a_dead_letter(capped, kafka_prefix, start, delivery):
    capped.create(kafka_prefix, partitions=1)
    sent = [({"id": n, "text": "好", "pad": "x" * 12_000}, {"key": str(n)}) for n in range(400)]
    sent.insert(300, ({"id": -1, "text": "x" * 1_047_000}, {}))
    capped.send(kafka_prefix, sent, **{"compression.type": "gzip"})  # so that one fetch holds megabytes
    worker = start("match", broker=capped.address, partitions=12, delivery=delivery)

    worker.until(lambda: capped.backlog(kafka_prefix, "match") == 0)
    worker.stop()
    assert matched_ids(capped, kafka_prefix) == list(range(400))
    assert reasons(capped, kafka_prefix) == [b"too_large"]


@pytest.mark.parametrize(("limit", "ids"), [(None, [0]), (1_000_000, [])])
def test_a_topic_with_a_raised_limit_takes_a_large_record_unless_told_not_to(
    kafka, kafka_prefix, start, limit, ids
):
    for topic in kafka_prefix, f"{kafka_prefix}.candidates":
        kafka.create(topic, config={"max.message.bytes": "3000000"})
    kafka.send(kafka_prefix, [{"id": 0, "text": "x" * 2_000_000}])

    start("match", max_request_bytes=limit).until(lambda: kafka.backlog(kafka_prefix, "match") == 0)

    assert matched_ids(kafka, kafka_prefix) == ids
    assert len(reasons(kafka, kafka_prefix)) == 1 - len(ids)
