"""`decloak serve`."""

import asyncio

from agents.settings import CONNECTION, NEW_TOPICS
from decloak.cli.options import takes
from decloak.review.settings import ReviewSettings
from decloak.settings import ServerSettings, Settings
from pipeline.settings import PipelineSettings


@takes(
    *(ServerSettings, "api_key", "drain_seconds"),
    *("database", ReviewSettings),
    *(PipelineSettings, "text_field", "id_field"),
    *(*CONNECTION, *NEW_TOPICS),
)
def serve(settings: Settings) -> None:
    """Serve the HTTP API and the review queue. Given --broker, the queue takes the stream's verdicts too."""
    from decloak.server.app import serve_until_stopped

    asyncio.run(serve_until_stopped(settings))
