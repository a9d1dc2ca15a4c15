"""Putting the server together, and running it."""

import asyncio
import os
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import structlog
from aiohttp import web
from yarl import URL

from decloak.server import errors, guards
from decloak.server.bodies import respond
from decloak.server.connections import TimedConnection, headers_arrived
from decloak.server.feedback_routes import FeedbackRoutes
from decloak.server.model_routes import ModelRoutes
from decloak.server.page_routes import PageRoutes
from decloak.server.proposal_routes import ProposalRoutes
from decloak.server.review_routes import ReviewRoutes
from decloak.server.services import Services, open_services
from decloak.server.shadow_routes import ShadowRoutes
from decloak.settings import Settings
from pipeline.errors import DecloakError
from pipeline.stages import Stages
from pipeline.versions import DECLOAK_VERSION

log = structlog.get_logger()


async def build_app(services: Services, stages: Stages) -> web.Application:
    middlewares = [headers_arrived, errors.as_json, await guards.guard(services.settings, services.store)]
    app = web.Application(middlewares=middlewares, client_max_size=services.settings.max_body_bytes)
    app.on_response_prepare.append(guards.add_headers)

    async def health(_request: web.Request) -> web.Response:
        return respond(
            {"status": "ok", "decloak": DECLOAK_VERSION, "queue": "on" if services.store else "off"}
        )

    models, review = ModelRoutes(services, stages), ReviewRoutes(services)
    app.cleanup_ctx.append(models.load)
    app.router.add_get("/healthz", health, name="public.health")
    for group in (models, review, FeedbackRoutes(services), PageRoutes(services, review.actions)):
        app.add_routes(group.routes())
    app.add_routes(ProposalRoutes(services).routes())
    app.add_routes(ShadowRoutes(services).routes())
    return app


@asynccontextmanager
async def listening(settings: Settings, stages: Stages) -> AsyncIterator[URL]:
    """The server's address. Leaving the block answers the requests in hand first."""
    async with AsyncExitStack() as stack:
        app = await build_app(await stack.enter_async_context(open_services(settings)), stages)
        # aiohttp waits this long twice, and the store and the stream need a moment after it.
        wait = settings.drain_seconds * 0.4
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=wait)
        stack.push_async_callback(runner.cleanup)
        await runner.setup()
        protocol = runner.server
        assert protocol is not None
        try:
            server = await asyncio.get_running_loop().create_server(
                lambda: TimedConnection(protocol()), settings.host, settings.port, backlog=128
            )
        except OSError as error:
            place = f"{settings.host} port {settings.port}"
            raise DecloakError(
                f"cannot listen on {place}; change --port or --host ({error.strerror})"
            ) from None
        stack.callback(server.close)
        yield URL.build(scheme="http", host=settings.host, port=server.sockets[0].getsockname()[1])


async def serve_until_stopped(settings: Settings) -> None:
    async with listening(settings, Stages(settings.for_small_batches())) as url:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        log.info("listening", url=str(url))
        await stop.wait()
        _exit_after(settings.drain_seconds)


def _exit_after(seconds: float) -> None:
    """A model, the broker or the database may hang. Every decision that was confirmed is stored by then."""

    def leave() -> None:
        log.warning("the drain time is over; exiting")
        os._exit(0)

    timer = threading.Timer(seconds, leave)
    timer.daemon = True
    timer.start()
