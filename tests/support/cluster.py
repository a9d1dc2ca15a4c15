"""Three real brokers on loopback, each also a controller, that keep three replicas of everything."""

import signal
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from agents.broker.java import HOST, JavaBroker, free_port
from tests.support.outside import wait_for

REPLICATED = {
    "default.replication.factor": "3",
    "min.insync.replicas": "2",
    "offsets.topic.replication.factor": "3",
    "offsets.topic.num.partitions": "3",
    "transaction.state.log.replication.factor": "3",
    "transaction.state.log.min.isr": "2",
    "transaction.state.log.num.partitions": "3",
    "leader.imbalance.check.interval.seconds": "10",  # so that a broker that returns soon leads again
}


class Cluster:
    def __init__(self) -> None:
        ports = {node: (free_port(), free_port()) for node in (1, 2, 3)}
        voters = ",".join(f"{node}@{HOST}:{controller}" for node, (_, controller) in ports.items())
        self.brokers = {
            node: JavaBroker(
                port,
                properties=REPLICATED
                | {
                    "node.id": str(node),
                    "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{HOST}:{controller}",
                    "controller.quorum.voters": voters,
                },
            )
            for node, (port, controller) in ports.items()
        }
        self.address = ",".join(broker.address for broker in self.brokers.values())
        self._starters = ThreadPoolExecutor(3)  # kept, since a broker dies with the thread that started it

    def start(self) -> None:
        """All at once: none finishes starting without a quorum."""
        list(self._starters.map(JavaBroker.start, self.brokers.values()))

    def close(self) -> None:
        for broker in self.brokers.values():
            broker.close()
        self._starters.shutdown()

    def _partitions(self, without: int | None = None) -> list[Any]:
        addresses = ",".join(broker.address for node, broker in self.brokers.items() if node != without)
        with suppress(KafkaException):
            topics = (
                AdminClient({"bootstrap.servers": addresses, "log_level": 0}).list_topics(timeout=2).topics
            )
            return [partition for topic in topics.values() for partition in topic.partitions.values()]
        return []

    def busiest(self) -> int:
        """The broker that leads the most partitions, once every replica is in step."""

        def whole() -> list[Any] | None:
            partitions = self._partitions()
            return partitions if all(len(each.isrs) == 3 for each in partitions) else None

        return Counter(each.leader for each in wait_for(whole, pause=0.5)).most_common(1)[0][0]

    def wait_for_election(self, lost: int) -> None:
        def elected() -> bool:
            leaders = {each.leader for each in self._partitions(without=lost)}
            return bool(leaders) and not leaders & {lost, -1}

        wait_for(elected, pause=0.25)

    @contextmanager
    def frozen(self, node: int) -> Iterator[None]:
        """The broker keeps its sockets and answers nothing, as in a long pause of its JVM."""
        self.brokers[node].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.brokers[node].send_signal(signal.SIGCONT)
