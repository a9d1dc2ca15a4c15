"""`decloak download`."""

import structlog

from decloak.cli.options import takes
from decloak.settings import Settings
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

log = structlog.get_logger()


@takes(PipelineSettings)
def download(settings: Settings) -> None:
    """Fetch and prepare every model that these settings use, so that later runs need no network."""
    from huggingface_hub.constants import HF_HUB_CACHE
    from platformdirs import user_cache_dir

    stages = Stages(settings)
    stages.filter.check()
    stages.classify.check()
    log.info("cached", models=HF_HUB_CACHE, graphs=user_cache_dir("decloak"))
