"""pytest fixtures that give a test a real Kafka. Installing decloak registers them."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import pytest


@contextmanager
def needing_a_broker() -> Iterator[None]:
    """Skip where nothing can run Kafka, but fail in CI, where a skip would go unseen."""
    from agents.broker import NoRuntime

    try:
        yield
    except NoRuntime as error:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(str(error), pytrace=False)
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def kafka_broker() -> Iterator[str]:
    """HOST:PORT of one broker for the whole session: testcontainers with Docker, otherwise Java."""
    from agents.broker import local_broker

    with needing_a_broker(), local_broker() as broker:
        yield broker.address


@pytest.fixture
def kafka_prefix() -> str:
    """A topic prefix that no other test uses."""
    return f"test-{uuid.uuid4().hex[:12]}"
