"""The page's files, and the routes that only the page uses."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiohttp import web
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from decloak.review import queue, views
from decloak.review.database import DatabaseError
from decloak.review.erasure import not_forgotten
from decloak.review.items import item_key
from decloak.review.settings import CONTEXT_FIELDS
from decloak.server.bodies import read_query, respond
from decloak.server.guards import MODERATOR
from decloak.server.live import Shown
from decloak.server.services import Services
from pipeline.records import Action

PAGE = Path(__file__).with_name("page")
CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
SHOWN_COMMENTS = 50


class Today(BaseModel):
    since: int = Field(default=0, ge=0, lt=10**15)  # the moderator's own midnight


class PageRoutes:
    def __init__(self, services: Services, actions: Callable[[], list[Action]]) -> None:
        self._services = services
        self._actions = actions

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self.file, name="public.page"),
            web.get("/page/{name}", self.file, name="public.files"),
            web.get("/internal/status", self.status),
            web.get("/internal/live", self.live),
            web.get("/internal/comments", self.comments),
            web.get("/internal/history", self.history),
            web.post("/internal/unskip", self.unskip),
        ]

    async def file(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        path = next((path for path in PAGE.iterdir() if path.name == name), None)
        if path is None:
            raise web.HTTPNotFound
        return web.Response(body=path.read_bytes(), content_type=CONTENT_TYPES[path.suffix], charset="utf-8")

    async def status(self, request: web.Request) -> web.Response:
        services, settings, moderator = self._services, self._services.settings, MODERATOR.get()
        progress = fault = None
        if services.store:
            try:
                progress = await services.store.read(
                    views.progress, moderator, read_query(request, Today).since
                )
            except DatabaseError as error:
                fault = str(error)
        shown = (*CONTEXT_FIELDS, "lease_seconds", "offender_strikes", "offender_days")
        return respond(
            {
                "moderator": moderator,
                "stream": settings.prefix,
                "actions": self._actions(),
                "settings": {name: getattr(settings, name) for name in shown},
                "queue_off": services.why_off,
                "database_problem": fault,
                "kafka": {"problem": services.stream.problem} if services.stream else None,
                "progress": progress,
            }
        )

    async def live(self, request: web.Request) -> web.Response:
        live, stream = self._services.live, self._services.stream
        shown = live.latest(request.query)
        decided: dict[str, Any] = {}
        if self._services.store:
            with suppress(DatabaseError):  # the stream is worth showing without its decisions
                shown, decided = await self._services.store.read(self._as_stored, shown)
        rows: list[dict[str, Any]] = [
            each.verdict.to_dict()
            | {"meta": {}, "number": each.number, "item": each.item, "decision": decided.get(each.item)}
            for each in shown
        ]
        source = {"topic": stream.topics.labeled, "problem": stream.problem} if stream else {}
        return respond({"topic": None, "problem": None, **source, "verdicts": rows, **live.summary()})

    def _as_stored(self, connection: Connection, shown: list[Shown]) -> tuple[list[Shown], dict[str, Any]]:
        verdicts = not_forgotten(connection, [each.verdict for each in shown], self._services.settings)
        keys = [item_key(verdict) for verdict in verdicts]
        return [each for each in shown if each.item in keys], views.standing_decisions(connection, keys)

    async def comments(self, request: web.Request) -> web.Response:
        asked = read_query(request, queue.Filters)
        store = self._services.require_store()
        return respond(await store.read(views.comments_of, asked.author, asked.thread, SHOWN_COMMENTS))

    async def history(self, request: web.Request) -> web.Response:
        """By query, because a browser would resolve an id such as `..` in a path."""
        return respond(await self._services.require_store().read(views.history, request.query.get("id", "")))

    async def unskip(self, _request: web.Request) -> web.Response:
        await self._services.require_store().write(queue.clear_skips, MODERATOR.get())
        return web.Response(status=204)
