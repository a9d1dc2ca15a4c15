from functools import cache

import pytest
from hypothesis import settings

from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def bundled():
    """The stages of a profile, with the bundled lexicons and no repeat cache, loaded once."""
    return cache(lambda profile: Stages(PipelineSettings(profile=profile, cache_size=0)))
