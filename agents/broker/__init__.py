"""A local single-node Apache Kafka, for the demo, `decloak broker` and tests."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from pipeline.errors import DecloakError

RUNTIME_VARIABLE = "DECLOAK_KAFKA_RUNTIME"


class NoRuntime(DecloakError):
    """This machine has nothing that can run Kafka."""


class Broker(Protocol):
    @property
    def address(self) -> str: ...

    def start(self) -> None: ...

    def is_running(self) -> bool: ...

    def close(self) -> None: ...


def _choose(port: int | None, data: Path | None) -> Broker:
    from agents.broker.container import ContainerBroker, docker_answers
    from agents.broker.java import JavaBroker

    runtime = os.environ.get(RUNTIME_VARIABLE) or "auto"
    if runtime not in ("auto", "docker", "java"):
        raise DecloakError(f"{RUNTIME_VARIABLE} must be auto, docker or java, not {runtime!r}.")
    if runtime != "java" and docker_answers():
        return ContainerBroker(port, data)
    if runtime == "docker":
        raise NoRuntime(f"No Docker engine answers: start one, or unset {RUNTIME_VARIABLE} to use Java.")
    return JavaBroker(port, data)


@contextmanager
def local_broker(port: int | None = None, data: Path | None = None) -> Iterator[Broker]:
    """A running broker on loopback: in a container if Docker answers, otherwise from Kafka's own jars."""
    broker = _choose(port, data)
    try:
        broker.start()
        yield broker
    finally:
        broker.close()
