"""Kafka's own jars, resolved by Maven once and kept in the user's cache."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import structlog
from filelock import FileLock
from platformdirs import user_cache_path

from agents.broker import NoRuntime
from pipeline.errors import DecloakError

log = structlog.get_logger()

KAFKA_VERSION = "4.2.1"
ARTIFACTS = [
    ("org.apache.kafka", "kafka_2.13", KAFKA_VERSION),
    ("org.slf4j", "slf4j-simple", "2.0.17"),
    ("org.slf4j", "slf4j-api", "2.0.17"),
]
COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def _pom() -> str:
    names = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    needs = "".join(f"<dependency>{names.format(*artifact)}</dependency>" for artifact in ARTIFACTS)
    own = names.format("decloak", "broker", "1")
    return f"<project><modelVersion>4.0.0</modelVersion>{own}<dependencies>{needs}</dependencies></project>"


def kafka_jars() -> Path:
    cache = user_cache_path("decloak", ensure_exists=True)
    jars = cache / f"kafka-{KAFKA_VERSION}"
    if jars.is_dir():  # without the lock, which a read-only cache would refuse
        return jars
    with FileLock(cache / "kafka.lock"):
        if jars.is_dir():
            return jars
        maven = shutil.which("mvn")
        if maven is None:
            raise NoRuntime("A local Kafka needs a Docker engine, or Maven beside Java 17: install either.")
        log.info("fetching_kafka", version=KAFKA_VERSION, folder=str(jars))
        with tempfile.TemporaryDirectory(dir=cache) as work:
            Path(work, "pom.xml").write_text(_pom())
            command = [maven, "--batch-mode", "--quiet", COPY_GOAL, "-DoutputDirectory=jars"]
            report = cache / "maven.log"
            with report.open("wb") as output:
                status = subprocess.run(command, cwd=work, stdout=output, stderr=output).returncode
            if status != 0:
                raise DecloakError(f"Maven could not fetch Kafka: check the network, and see {report}.")
            Path(work, "jars").rename(jars)  # so that a half-filled folder is never taken for the cache
    return jars
