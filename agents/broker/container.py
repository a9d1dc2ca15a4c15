"""Kafka in a container, through testcontainers."""

import os
from contextlib import suppress
from pathlib import Path

from docker.errors import DockerException
from testcontainers.core.container import DockerContainer
from testcontainers.core.docker_client import DockerClient
from testcontainers.core.wait_strategies import LogMessageWaitStrategy

from agents.broker.jars import KAFKA_VERSION
from agents.broker.java import HOST, ONE_NODE, free_port
from pipeline.errors import DecloakError

IMAGE = f"apache/kafka:{KAFKA_VERSION}"
CLUSTER_ID = "MkU3OEVBNTcwNTJENDM2Qk"  # which folders kept with --data are stamped with
CLIENT_PORT = 9092
START_SECONDS = 180
DATA_IN_CONTAINER = "/var/lib/kafka/data"


def docker_answers() -> bool:
    try:
        return bool(DockerClient(timeout=5).client.ping())
    except (DockerException, OSError):
        return False


def reached_at(engine_host: str) -> tuple[str, str]:
    """The host that clients call, and the engine's interface to publish on.

    This broker asks for no password, so that is loopback wherever loopback can be reached. It cannot be
    on a remote engine, or from inside another container.
    """
    return (HOST, HOST) if engine_host in ("localhost", HOST, "::1") else (engine_host, "0.0.0.0")


def broker_properties(address: str) -> dict[str, str]:
    return ONE_NODE | {
        "listeners": f"CLIENT://:{CLIENT_PORT},PLAINTEXT://localhost:9093,CONTROLLER://localhost:9094",
        "advertised.listeners": f"CLIENT://{address},PLAINTEXT://localhost:9093",
        "listener.security.protocol.map": "CLIENT:PLAINTEXT,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
        "controller.quorum.voters": "1@localhost:9094",
        "log.dirs": DATA_IN_CONTAINER,
    }


class ContainerBroker:
    """testcontainers' own Kafka class is written for Confluent's images of Kafka 3."""

    def __init__(self, port: int | None, data: Path | None) -> None:
        self._container = container = DockerContainer(IMAGE).with_env("CLUSTER_ID", CLUSTER_ID)
        host, interface = reached_at(container.get_docker_client().host())
        port = port or free_port()  # chosen here, since the broker must be told it before it starts
        self.address = f"{host}:{port}"
        for name, value in broker_properties(self.address).items():
            container.with_env(f"KAFKA_{name.upper().replace('.', '_')}", value)
        # `with_bind_ports` cannot name an interface.
        container.ports[str(CLIENT_PORT)] = (interface, port)  # type: ignore[assignment]
        container.waiting_for(
            LogMessageWaitStrategy("Kafka Server started").with_startup_timeout(START_SECONDS)
        )
        if data is not None:
            data.mkdir(parents=True, exist_ok=True)
            container.with_volume_mapping(data.resolve(), DATA_IN_CONTAINER, "rw")
            # The image's files belong to its own user, who needs the folder's group to write there.
            container.with_kwargs(group_add=[os.getgid()])
            data.chmod(data.stat().st_mode | 0o070)

    def start(self) -> None:
        try:
            self._container.start()
        except (DockerException, OSError, RuntimeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise DecloakError(
                f"Docker could not start Kafka ({cause}): set DECLOAK_KAFKA_RUNTIME=java to do without it."
            ) from None

    def is_running(self) -> bool:
        self._container.reload()
        return self._container.status == "running"

    def close(self) -> None:
        with suppress(DockerException):
            self._container.stop()
