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
