"""Putting the server together, and running it."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from decloak.server import errors, guards
from decloak.server.bodies import respond
from decloak.server.routes import ModelRoutes
from decloak.settings import Settings
from pipeline.errors import DecloakError
from pipeline.stages import Stages
from pipeline.versions import DECLOAK_VERSION

log = structlog.get_logger()

PAGE = Path(__file__).with_name("page")
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
DRAIN_SECONDS = 25


def build_app(settings: Settings, stages: Stages) -> web.Application:
    app = web.Application(
        middlewares=[errors.as_json, guards.guard(settings)], client_max_size=settings.max_body_bytes
    )
    app.on_response_prepare.append(guards.add_headers)
    app.router.add_get("/", _page_file, name="public.page")
    app.router.add_get("/page/{name}", _page_file, name="public.files")
    app.router.add_get("/healthz", _health, name="public.health")

    live: Handler
    correct: Handler
    export: Handler
    if "broker" in settings.model_fields_set:
        from decloak.server.stream import StreamRoutes

        stream = StreamRoutes(settings)
        app.cleanup_ctx.append(stream.connect)
        live, correct, export = stream.live, stream.correct, stream.export
    else:
        live = correct = export = _no_broker
    app.add_routes([web.post("/v1/feedback", correct), web.get("/v1/feedback", export)])

    models = ModelRoutes(settings, stages)
    app.cleanup_ctx.append(models.load)
    app.add_routes(
        [web.post("/v1/moderate", models.moderate), web.post("/v1/moderations", models.moderations)]
    )
    app.add_routes([web.post("/internal/explain", models.explain), web.get("/internal/live", live)])
    return app


@asynccontextmanager
async def listening(settings: Settings, stages: Stages) -> AsyncIterator[URL]:
    """The server's address. Leaving the block answers the requests in hand first."""
    runner = web.AppRunner(
        build_app(settings, stages),
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=DRAIN_SECONDS,
    )
    try:
        await runner.setup()
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            place = f"{settings.host} port {settings.port}"
            raise DecloakError(
                f"cannot listen on {place}; change --port or --host ({error.strerror})"
            ) from None
        yield URL.build(scheme="http", host=settings.host, port=runner.addresses[0][1])
    finally:
        await runner.cleanup()


async def serve_until_stopped(settings: Settings) -> None:
    async with listening(settings, Stages(settings.for_small_batches())) as url:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        log.info("listening", url=str(url))
        await stop.wait()


async def _page_file(request: web.Request) -> web.Response:
    name = request.match_info.get("name", "index.html")
    path = next((path for path in PAGE.iterdir() if path.name == name), None)
    if path is None:
        raise web.HTTPNotFound
    return web.Response(body=path.read_bytes(), content_type=CONTENT_TYPES[path.suffix], charset="utf-8")


async def _health(_request: web.Request) -> web.Response:
    return respond({"status": "ok", "decloak": DECLOAK_VERSION})


async def _no_broker(_request: web.Request) -> web.Response:
    raise errors.Refusal(409, "no_broker", "start the server with --broker for live verdicts and corrections")
