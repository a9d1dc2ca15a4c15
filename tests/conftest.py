from functools import cache

import pytest
from hypothesis import settings

from agents.broker.jars import kafka_jars
from agents.broker.java import require_java_17
from decloak.pytest_plugin import needing_a_broker
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SERVICES = {"kafka_broker", "java", "postgres", "browser"}  # the fixtures that start one


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what needs a service or an encoder, so that `make quick` can leave it out."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if SERVICES & set(item.fixturenames) or parameters.get("database_url") == "postgresql":
            item.add_marker(pytest.mark.service)
        if any(value in ("balanced", "paper") for value in parameters.values() if isinstance(value, str)):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def bundled():
    """The stages of a profile, with the bundled lexicons and no repeat cache, loaded once."""
    return cache(lambda profile: Stages(PipelineSettings(profile=profile, cache_size=0)))


@pytest.fixture(scope="session")
def java():
    """Tests that restart a broker or secure it need one of their own, which only Java gives."""
    with needing_a_broker():
        require_java_17()
        kafka_jars()
