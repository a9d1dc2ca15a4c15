"""Kafka in a container, through testcontainers."""

import os
from contextlib import suppress
from pathlib import Path

from docker.errors import DockerException
from testcontainers.community.kafka import KafkaContainer
from testcontainers.core.docker_client import DockerClient

from pipeline.errors import DecloakError

START_SECONDS = 180
DATA_IN_CONTAINER = "/var/lib/kafka/data"


def docker_answers() -> bool:
    try:
        return bool(DockerClient(timeout=5).client.ping())
    except (DockerException, OSError):
        return False


class ContainerBroker:
    def __init__(self, port: int | None, data: Path | None) -> None:
        self._container = container = KafkaContainer().with_kraft()
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR", "1")
        container.with_env("KAFKA_TRANSACTION_STATE_LOG_MIN_ISR", "1")
        container.with_env("KAFKA_LOG_CLEANER_BACKOFF_MS", "1000")
        # `with_bind_ports` cannot name an interface, and this broker asks nobody for a password.
        container.ports[str(container.port)] = ("127.0.0.1", port)  # type: ignore[assignment]
        if data is not None:
            data.mkdir(parents=True, exist_ok=True)
            container.with_volume_mapping(data.resolve(), DATA_IN_CONTAINER, "rw")
            # The image's files belong to its own user, who needs the folder's group to write there.
            container.with_kwargs(group_add=[os.getgid()])
            data.chmod(data.stat().st_mode | 0o070)

    @property
    def address(self) -> str:
        return self._container.get_bootstrap_server()

    def start(self) -> None:
        try:
            self._container.start(timeout=START_SECONDS)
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
