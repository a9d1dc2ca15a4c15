"""pytest fixtures that give a test a real Kafka. Installing decloak registers them."""

import os
import uuid
from collections.abc import Iterator

import pytest


@pytest.fixture(scope="session")
def kafka_broker() -> Iterator[str]:
    """HOST:PORT of one broker for the whole session: testcontainers with Docker, otherwise Java."""
    from agents.broker import NoRuntime, local_broker

    try:
        with local_broker() as broker:
            yield broker.address
    except NoRuntime as error:
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(str(error), pytrace=False)
        pytest.skip(str(error))


@pytest.fixture
def kafka_prefix() -> str:
    """A topic prefix that no other test uses."""
    return f"test-{uuid.uuid4().hex[:12]}"
