"""Kafka as a Java process: one node in both roles, on loopback."""

import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from agents.broker import NoRuntime
from agents.broker.jars import kafka_jars
from pipeline.errors import DecloakError

HOST = "127.0.0.1"
CLUSTER_ID = "ZGVjbG9hay1sb2NhbC0wMQ"
START_SECONDS = 180
STOP_SECONDS = 30

ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "1",
    "group.initial.rebalance.delay.ms": "0",
    "log.cleaner.backoff.ms": "1000",
    "log.cleaner.dedupe.buffer.size": "16000000",
}


def free_port(wanted: int | None = None) -> int:
    try:
        with socket.create_server((HOST, wanted or 0)) as server:
            return server.getsockname()[1]
    except OSError as error:
        raise DecloakError(
            f"Cannot listen on port {wanted} ({error.strerror}): choose another --port."
        ) from None


def require_java_17() -> None:
    java = shutil.which("java")
    said = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    version = re.search(r'version "(\d+)', said)
    if version is None or int(version[1]) < 17:
        raise NoRuntime("A local Kafka needs a Docker engine, or Java 17 and Maven: install either.")


class JavaBroker:
    """`listeners` adds a port for each further security protocol; `users` are SCRAM credentials."""

    def __init__(
        self,
        port: int | None = None,
        data: Path | None = None,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, str] | None = None,
        users: Sequence[str] = (),
    ) -> None:
        require_java_17()
        self._java = [
            "java",
            "-Xmx768m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            f"{kafka_jars()}/*",
        ]
        ports = {"PLAINTEXT": free_port(port), **(listeners or {})}
        self.address = f"{HOST}:{ports['PLAINTEXT']}"
        self._keep = data is not None
        self._folder = (data or Path(tempfile.mkdtemp(prefix="decloak-kafka-"))).resolve()
        self._users = users
        self._process: subprocess.Popen[bytes] | None = None
        controller = f"{HOST}:{free_port()}"
        advertised = ",".join(f"{protocol}://{HOST}:{number}" for protocol, number in ports.items())
        self._properties = ONE_NODE | {
            "listeners": f"{advertised},CONTROLLER://{controller}",
            "advertised.listeners": advertised,
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{p}:{p}" for p in ports)]
            ),
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": "topics",  # relative, because a properties file cannot hold every path
            **(properties or {}),
        }

    def _launch(self, *arguments: str) -> "subprocess.Popen[bytes]":
        # On Linux, this ends the broker even if its parent is killed outright.
        tether = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []
        with (self._folder / "kafka.log").open("ab") as output:
            # In a session of its own, so that Ctrl-C lets clients finish before the broker goes.
            self._process = subprocess.Popen(
                [*tether, *self._java, *arguments],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        return self._process

    def start(self) -> None:
        log = self._folder / "kafka.log"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            settings = "".join(f"{name}={value}\n" for name, value in self._properties.items())
            (self._folder / "kafka.properties").write_text(settings)
            log.write_bytes(b"")
        except OSError as error:
            raise DecloakError(
                f"Cannot write in {self._folder} ({error.strerror}): choose another --data."
            ) from None
        if not (self._folder / "topics" / "meta.properties").exists():
            users = [part for user in self._users for part in ("--add-scram", user)]
            self._launch(
                "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", "kafka.properties", *users
            ).wait()
        self._launch("kafka.Kafka", "kafka.properties")
        deadline = time.monotonic() + START_SECONDS
        while "Kafka Server started" not in (said := log.read_text(errors="replace")):
            if not self.is_running() or time.monotonic() > deadline:
                cause = re.search(r"^\S*(?:Exception|Error): .*", said, re.MULTILINE)
                self._keep = True
                raise DecloakError(
                    f"Kafka did not start ({cause[0] if cause else 'no cause given'}): see {log}."
                )
            time.sleep(0.2)

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def send_signal(self, number: int) -> None:
        if self._process is not None:
            self._process.send_signal(number)

    def stop(self, abruptly: bool = False) -> None:
        """End the process and keep its data, so that `start` brings the same broker back."""
        if self._process is None:
            return
        try:
            if not abruptly:
                self._process.terminate()
                self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            pass
        finally:
            self._process.kill()
            self._process.wait()

    def close(self) -> None:
        self.stop(abruptly=not self._keep)
        if not self._keep:
            shutil.rmtree(self._folder, ignore_errors=True)
