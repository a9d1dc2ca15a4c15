"""Your own integration test: `pytest examples/test_moderation.py`.

Installing decloak registers the fixtures. `kafka_broker` is a real Kafka, started through testcontainers
where a Docker engine answers and on Java otherwise.
"""

import asyncio
import json
import subprocess
import sys

from aiokafka import AIOKafkaProducer


async def post_comment(broker, topic, comment):
    """Stands for the part of your service that publishes comments."""
    async with AIOKafkaProducer(bootstrap_servers=broker) as producer:
        await producer.send_and_wait(topic, json.dumps(comment).encode())


def test_a_disguised_insult_is_held_back(kafka_broker, kafka_prefix):
    decloak = [sys.executable, "-m", "decloak"]
    topics = ["--broker", kafka_broker, "--prefix", kafka_prefix]
    asyncio.run(post_comment(kafka_broker, kafka_prefix, {"id": "c1", "text": "你就是个沙比"}))

    with subprocess.Popen([*decloak, "run", "--profile", "fast", *topics]) as agents:
        try:
            verdict = json.loads(
                subprocess.check_output([*decloak, "watch", "--count", "1", *topics], timeout=240)
            )
        finally:
            agents.terminate()

    assert (verdict["id"], verdict["unveiled"]) == ("c1", "你就是个傻逼")
    assert verdict["action"] != "allow"
