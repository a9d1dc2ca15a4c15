"""Liveness, readiness and metrics over HTTP."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

import structlog
from aiohttp import web
from aiokafka.errors import KafkaError
from prometheus_client.aiohttp import make_aiohttp_handler

from agents.agent import StageAgent
from agents.metrics import Metrics
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

log = structlog.get_logger()

PROBE_SECONDS = 1
CONTACT_SECONDS = 10


class StageHealth:
    """A stage is consuming if it finishes batches, or if the broker says that there is nothing to do."""

    def __init__(self, agent: StageAgent, metrics: Metrics) -> None:
        self.name = agent.step.name
        self._agent = agent
        self._metrics = metrics
        self._caught_up_at: float | None = None
        self._contact_at: float | None = None

    async def watch(self) -> None:
        self._caught_up_at = time.monotonic()
        said = "consuming"
        while True:
            with suppress(KafkaError, TimeoutError):
                async with asyncio.timeout(CONTACT_SECONDS / 2):
                    lag = await self._agent.consumer.lag()
                if lag is not None:
                    self._contact_at = time.monotonic()
                    self._metrics.set_lag(self.name, lag)
                    if not any(lag.values()):
                        self._caught_up_at = self._contact_at
            if self._contact_at and said != (said := self.state()):
                log.warning("health_changed", stage=self.name, state=said)
            await asyncio.sleep(PROBE_SECONDS if self._contact_at else PROBE_SECONDS / 10)

    def state(self) -> str:
        if self._caught_up_at is None:
            return "loading"
        now = time.monotonic()
        if now - max(self._caught_up_at, self._agent.finished_at) > self._agent.step.settings.stall_seconds:
            return "stalled"
        if self._contact_at is None or now - self._contact_at > CONTACT_SECONDS:
            return "disconnected"
        return "consuming"


@asynccontextmanager
async def serve_health(
    settings: StreamSettings, stages: Sequence[StageHealth], metrics: Metrics
) -> AsyncIterator[int]:
    """Serve /healthz, /readyz and /metrics, and give the port."""

    async def probe(request: web.Request) -> web.Response:
        states = {stage.name: stage.state() for stage in stages}
        if request.path == "/healthz":
            well = "stalled" not in states.values()
        else:
            well = set(states.values()) == {"consuming"}
        return web.json_response(states, status=200 if well else 503)

    app = web.Application()
    app.router.add_get("/healthz", probe)
    app.router.add_get("/readyz", probe)
    app.router.add_get("/metrics", make_aiohttp_handler(metrics.registry))
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.health_host, settings.health_port).start()
        except OSError as error:
            raise DecloakError(
                f"Cannot serve health on {settings.health_host}:{settings.health_port} ({error.strerror}): "
                "choose another --health-port, or 0 for any free one."
            ) from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()
