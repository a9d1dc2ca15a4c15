import asyncio

import pytest

from agents.reading import read_all
from agents.settings import StreamSettings
from agents.topics import create_topics
from pipeline.errors import DecloakError


def test_missing_topics_are_created_as_set_and_existing_ones_are_left(kafka, prefix):
    settings = StreamSettings(broker=kafka.address, topic_config=["retention.ms = 7200000"])
    asyncio.run(create_topics(settings, [prefix, f"{prefix}.new"]))

    assert (len(kafka.partitions(prefix)), len(kafka.partitions(f"{prefix}.new"))) == (3, 6)
    assert kafka.config(f"{prefix}.new", "cleanup.policy") == "delete"
    assert kafka.config(f"{prefix}.new", "retention.ms") == "7200000" != kafka.config(prefix, "retention.ms")


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"replication": 3}, "ReplicationFactor"), ({"topic_config": ["colour=red"]}, "colour")],
)
def test_a_topic_that_cannot_be_created_names_the_cause(kafka, kafka_prefix, given, cause):
    with pytest.raises(DecloakError, match=cause):
        asyncio.run(create_topics(StreamSettings(broker=kafka.address, **given), [kafka_prefix]))


def test_reading_a_missing_topic_does_not_create_it(kafka, kafka_prefix):
    async def read():
        return await anext(read_all(StreamSettings(broker=kafka.address), kafka_prefix))

    with pytest.raises(DecloakError, match="has no topic"):
        asyncio.run(read())
    assert kafka.partitions(kafka_prefix) == []


def test_a_worker_refuses_to_read_its_own_output(kafka_prefix, start):
    assert "would loop" in str(start(input_topic=f"{kafka_prefix}.labeled").failure())
