"""Kafka and decloak's workers as an outsider sees them: librdkafka, processes and HTTP. No project code."""

import json
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource, OffsetSpec
from confluent_kafka.cimpl import KafkaError, NewPartitions, NewTopic

Found = TypeVar("Found")

DECLOAK = [sys.executable, "-m", "decloak"]
STAGES = {"match": "", "filter": ".candidates", "classify": ".unveiled"}
OUTPUTS = {"match": ".candidates", "filter": ".unveiled", "classify": ".labeled"}


def wait_for(condition: Callable[[], Found | None], seconds: float = 240, pause: float = 0.05) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {condition.__qualname__}")
        time.sleep(pause)
    return found


def _patiently(ask: Callable[..., Found]) -> Callable[..., Found]:
    """Leaders and coordinators are missing for a moment after a broker starts or a topic is made."""

    def asking(kafka: "Kafka", *arguments: Any) -> Found:
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            with suppress(KafkaException):
                return ask(kafka, *arguments)
            time.sleep(0.2)
            kafka.admin = AdminClient(kafka.options)  # in case it still waits on a connection that has died
        return ask(kafka, *arguments)

    return asking


def http_get(port: int, path: str) -> tuple[int, str]:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{port}{path}", timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


class Kafka:
    def __init__(self, address: str) -> None:
        self.address = address
        self.options: dict[str, Any] = {"bootstrap.servers": address, "log_level": 0}
        self.options |= {"reconnect.backoff.max.ms": 500, "socket.timeout.ms": 15_000}
        self.admin = AdminClient(self.options)

    def avoid(self, broker: str | None) -> None:
        """Start afresh without a frozen broker, so that only the workers have to find their way round it."""
        self.options["bootstrap.servers"] = ",".join(
            each for each in self.address.split(",") if each != broker
        )
        self.admin = AdminClient(self.options)

    def create(self, topic: str, partitions: int = 3, config: dict[str, str] | None = None) -> None:
        self.admin.create_topics([NewTopic(topic, partitions, config=config or {})])[topic].result()
        wait_for(lambda: self.partitions(topic))

    def grow(self, topic: str, partitions: int) -> None:
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        wait_for(lambda: len(self.partitions(topic)) == partitions)

    def expire(self, topic: str, partition: int, before: int) -> None:
        """Delete a partition's oldest records, as retention does."""
        for deleted in self.admin.delete_records([TopicPartition(topic, partition, before)]).values():
            deleted.result()

    @_patiently
    def commit(self, group: str, topic: str, partition: int, offset: int) -> None:
        with closing(Consumer(self.options | {"group.id": group})) as consumer:
            consumer.commit(offsets=[TopicPartition(topic, partition, offset)], asynchronous=False)

    def delete(self, topic: str) -> None:
        self.admin.delete_topics([topic])[topic].result()
        wait_for(lambda: not self.partitions(topic))

    @_patiently
    def configure(self, topic: str, name: str, value: object) -> None:
        entry = ConfigEntry(name, str(value), incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("topic", topic, incremental_configs=[entry])
        self.admin.incremental_alter_configs([resource])[resource].result()
        wait_for(lambda: self.config(topic, name) == str(value))

    @_patiently
    def config(self, topic: str, name: str) -> str:
        resource = ConfigResource("topic", topic)
        return self.admin.describe_configs([resource])[resource].result()[name].value

    def partitions(self, topic: str) -> list[int]:
        found = self.admin.list_topics(timeout=120).topics.get(topic)
        return sorted(found.partitions) if found else []

    def _is_served(self, topic: str) -> bool:
        """librdkafka's admin client has crashed the process when asked about a broker that was not ready."""
        found = self.admin.list_topics(timeout=120).topics.get(topic)
        return found is not None and all(each.leader >= 0 for each in found.partitions.values())

    @_patiently
    def size(self, topic: str) -> int:
        """The sum of a topic's end offsets; 0 while it does not exist."""
        wanted = {TopicPartition(topic, each): OffsetSpec.latest() for each in self.partitions(topic)}
        if not wanted:
            return 0
        wait_for(lambda: self._is_served(topic))
        return sum(end.result().offset for end in self.admin.list_offsets(wanted).values())

    @_patiently
    def committed(self, prefix: str, stage: str) -> dict[int, int]:
        """Through a consumer: librdkafka's admin client crashes when the group's coordinator has moved."""
        topic = prefix + STAGES[stage]
        if not (wanted := [TopicPartition(topic, each) for each in self.partitions(topic)]):
            return {}
        own = {"group.id": f"decloak.{prefix}.{stage}", "isolation.level": "read_uncommitted"}
        with closing(Consumer(self.options | own | {"enable.auto.commit": False})) as consumer:
            found = consumer.committed(wanted, timeout=5)
        return {each.partition: each.offset for each in found if each.offset > 0}

    @_patiently
    def group(self, name: str) -> Any:
        return self.admin.describe_consumer_groups([name])[name].result()

    def backlog(self, prefix: str, stage: str) -> int:
        ends = self.size(prefix + STAGES[stage])
        return ends - sum(self.committed(prefix, stage).values())

    def drained(self, prefix: str) -> bool:
        return not any(self.backlog(prefix, stage) for stage in STAGES)

    def producer(self, **options: Any) -> Producer:
        return Producer(self.options | {"enable.idempotence": True, "message.max.bytes": 9_000_000} | options)

    def send(self, topic: str, values: Iterable[Any], **options: Any) -> None:
        """A dict goes as JSON, and a tuple is a value and `produce`'s other arguments."""
        producer = self.producer(**options)
        outcomes: set[KafkaError | None] = set()
        for each in values:
            value, extra = each if isinstance(each, tuple) else (each, {})
            value = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
            if len(producer) > 50_000:
                producer.flush()
            producer.produce(topic, value, on_delivery=lambda error, _: outcomes.add(error), **extra)
        producer.flush()
        if failures := [error for error in outcomes if error is not None]:
            raise KafkaException(failures[0])

    def consumer(self, topic: str, **options: Any) -> Consumer:
        """From the start, without aborted records, and outside any group."""
        own = {"group.id": "outsider", "enable.auto.commit": False, "isolation.level": "read_committed"}
        consumer = Consumer(self.options | own | {"fetch.wait.max.ms": 50} | options)
        consumer.assign([TopicPartition(topic, each, -2) for each in self.partitions(topic)])
        return consumer

    def read(self, topic: str) -> Iterator[Any]:
        unfinished = set(self.partitions(topic))
        consumer = self.consumer(topic, **{"enable.partition.eof": True})
        try:
            while unfinished:
                message = consumer.poll(120)
                if message is None:
                    raise TimeoutError(f"{topic} does not answer")
                if (error := message.error()) is None:
                    yield message
                elif error.code() == KafkaError._PARTITION_EOF:
                    unfinished.discard(message.partition())
        finally:
            consumer.close()

    def values(self, topic: str) -> list[Any]:
        return [json.loads(message.value()) for message in self.read(topic)]


class WorkerProcess:
    """`decloak run` with its log in a file. A `program` changes something, and then calls `main`."""

    def __init__(
        self, log: Path, *arguments: str, env: dict[str, str] | None = None, program: str = ""
    ) -> None:
        self.log = log
        command = [sys.executable, "-c", program] if program else DECLOAK
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [*command, "run", *arguments], stdout=output, stderr=output, env=env
            )

    def event(self, name: str, seconds: float = 240) -> dict[str, Any]:
        def logged() -> dict[str, Any] | None:
            ended, said = self.process.poll() is not None, self.log.read_text()
            for line in said.splitlines(keepends=True):
                if f'"event": "{name}"' in line and line.endswith("\n"):
                    return json.loads(line)
            if ended:
                raise RuntimeError(f"the worker exited before {name!r}:\n{said}")
            return None

        return wait_for(logged, seconds)

    def end(self, signal: int, seconds: float = 120) -> int:
        self.process.send_signal(signal)
        return self.process.wait(seconds)
