import os
from concurrent.futures import wait

import pytest
from typer.testing import CliRunner

from agents.settings import StreamSettings
from decloak.cli import app
from decloak.logs import configure_logs
from tests.agents.support import Hooked, Running
from tests.support.outside import Kafka


@pytest.fixture(scope="session")
def kafka(kafka_broker):
    return Kafka(kafka_broker)


@pytest.fixture
def prefix(kafka, kafka_prefix):
    """A prefix whose input topic exists."""
    kafka.create(kafka_prefix)
    return kafka_prefix


@pytest.fixture
def start(kafka_broker, kafka_prefix):
    """Starts a worker for the named stages, or all three. Keywords are settings, but for `hooks`."""
    started = []

    def start(*names, hooks=None, **given):
        defaults = {"broker": kafka_broker, "prefix": kafka_prefix, "partitions": 3, "drain_seconds": 100}
        settings = StreamSettings(**defaults | given)
        started.append(Running(settings, names or ("match", "filter", "classify"), Hooked(**hooks or {})))
        return started[-1]

    yield start
    for running in started:
        running.ask_to_stop()
    wait([running.ended for running in started], timeout=120)


@pytest.fixture
def decloak(kafka_broker, kafka_prefix, tmp_path):
    """Runs a command in this process against the test's topics."""
    env = {
        "DECLOAK_BROKER": kafka_broker,
        "DECLOAK_PREFIX": kafka_prefix,
        "DECLOAK_PROFILE": "fast",
        "DECLOAK_THREADS": "1",
        "XDG_STATE_HOME": str(tmp_path / "state"),
    }

    def decloak(*arguments, **options):
        return CliRunner().invoke(app, [*map(str, arguments)], env=env, catch_exceptions=False, **options)

    decloak.env = os.environ | env
    yield decloak
    configure_logs()  # a command's --log-level must not outlast its test
