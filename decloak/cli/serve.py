"""`decloak serve`."""

import asyncio

from agents.settings import CONNECTION, NEW_TOPICS
from decloak.cli.options import takes
from decloak.settings import ServerSettings, Settings
from pipeline.settings import PipelineSettings


@takes(ServerSettings, "api_key", PipelineSettings, "text_field", "id_field", *CONNECTION, *NEW_TOPICS)
def serve(settings: Settings) -> None:
    """Serve the HTTP API and the page. Given --broker, the page also shows live verdicts."""
    from decloak.server.app import serve_until_stopped

    asyncio.run(serve_until_stopped(settings))
