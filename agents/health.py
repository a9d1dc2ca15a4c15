"""Liveness, readiness and metrics over HTTP."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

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
    """A stage has stalled if it makes no progress for a reason that a restart might cure."""

    def __init__(self, agent: StageAgent, metrics: Metrics) -> None:
        self.name = agent.step.name
        self._agent = agent
        self._metrics = metrics
        self._blameless_at: float | None = None  # when it last had nothing to do, or others held it up
        self._probed_at = 0.0
        self._contact_at: float | None = None

    async def watch(self) -> None:
        self._blameless_at = time.monotonic()
        said = "consuming"
        while True:
            blameless = await self._is_blameless()
            self._probed_at = time.monotonic()
            if blameless:
                self._blameless_at = self._probed_at
            state = self.state()
            if self._contact_at and state != said:
                log.warning("health_changed", stage=self.name, state=state)
                said = state
            await asyncio.sleep(PROBE_SECONDS if self._contact_at else PROBE_SECONDS / 10)

    async def _is_blameless(self) -> bool:
        agent = self._agent
        try:
            async with asyncio.timeout(CONTACT_SECONDS / 2):
                lag = await agent.consumer.lag()
        except (KafkaError, TimeoutError):
            return not agent.busy
        if lag is not None:
            self._contact_at = time.monotonic()
            self._metrics.set_lag(self.name, lag)
        return bool(agent.waiting.seconds) or (lag is not None and not any(lag.values()))

    def state(self) -> str:
        if self._blameless_at is None:
            return "loading"
        now, agent = time.monotonic(), self._agent
        if self._probed_at - max(self._blameless_at, agent.finished_at) > agent.step.settings.stall_seconds:
            return "stalled"
        if self._contact_at is None or now - self._contact_at > CONTACT_SECONDS:
            return "disconnected"
        return "waiting" if agent.waiting.seconds > CONTACT_SECONDS else "consuming"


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
