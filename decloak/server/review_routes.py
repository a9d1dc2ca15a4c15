"""The routes of the queue, decisions, appeals, authors and threads."""

from typing import Annotated, Any

from aiohttp import web
from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy import Connection

from decloak.review import authors, decisions, queue, threads, views
from decloak.review.decisions import Choice, Note
from decloak.review.items import stored_item
from decloak.review.queue import Filters
from decloak.review.records import Decision
from decloak.server.bodies import read_fields, read_query, respond
from decloak.server.guards import MODERATOR
from decloak.server.services import Services
from lexicons.watched import Watched
from pipeline.errors import BadRecord
from pipeline.policy import load_policy
from pipeline.records import Action

Id = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]


class Limit(BaseModel):
    limit: int = Field(default=50, ge=1, le=500)


class PageQuery(Filters, Limit):
    after: str | None = Field(default=None, pattern=r"^[0-9]{1,9}-[0-9]{1,18}-[0-9]{1,18}$")
    offset: int = Field(default=0, ge=0, le=10_000_000)


class DecisionsQuery(Limit):
    after: int = Field(default=0, ge=0, lt=2**63)


class Held(BaseModel):
    item: str
    skip: bool = False


class Appealed(BaseModel):
    id: Id
    reason: Note = ""
    item: str | None = None


class ReviewRoutes:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._settings = settings = services.settings
        self._policy = Watched(
            [settings.policy] if settings.policy else [], lambda: load_policy(settings.policy)
        )

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/v1/queue", self.listed),
            web.post("/v1/queue/claim", self.claim),
            web.post("/v1/queue/hold", self.hold),
            web.post("/v1/queue/release", self.release),
            web.post("/v1/decisions", self.decide),
            web.get("/v1/decisions", self.decided),
            web.post("/v1/decisions/{decision}/undo", self.undo),
            web.get("/v1/comments/{id:.+}", self.history),
            web.post("/v1/appeals", self.appeal),
            web.get("/v1/authors", self.repeat_offenders),
            web.get("/v1/threads", self.pile_ons),
            web.get("/v1/quality", self.quality),
        ]

    def actions(self) -> list[Action]:
        """What a moderator may decide, from mild to harsh."""
        return [action for action in self._policy.current().mild_to_harsh if action != "review"]

    async def listed(self, request: web.Request) -> web.Response:
        query = read_query(request, PageQuery)
        after = [int(part) for part in query.after.split("-")] if query.after else []

        def page(connection: Connection) -> dict[str, Any]:
            entries = queue.page(connection, query, query.limit + 1, after, query.offset)
            shown, last = (
                entries[: query.limit],
                entries[query.limit - 1] if len(entries) > query.limit else None,
            )
            return {
                "pending": sum(queue.pending(connection).values()),
                "items": [views.listed(entry) for entry in shown],
                "next": last and f"{last.rank}-{last.posted_at}-{last.number}",
            }

        return respond(await self._services.require_store().read(page))

    async def claim(self, request: web.Request) -> web.Response:
        filters, moderator = await read_fields(request, Filters), MODERATOR.get()

        def claimed(connection: Connection) -> views.View | None:
            entry = queue.claim(connection, moderator, filters, self._settings.lease_seconds)
            return views.in_context(connection, entry, self._settings) if entry else None

        item = await self._services.require_store().write(claimed)
        return respond(item) if item else web.Response(status=204)

    async def hold(self, request: web.Request) -> web.Response:
        asked, moderator = await read_fields(request, Held), MODERATOR.get()

        def held(connection: Connection) -> views.View:
            entry = queue.hold(connection, asked.item, moderator, self._settings.lease_seconds)
            return views.in_context(connection, entry, self._settings)

        return respond(await self._services.require_store().write(held))

    async def release(self, request: web.Request) -> web.Response:
        asked = await read_fields(request, Held)
        await self._services.require_store().write(queue.release, asked.item, MODERATOR.get(), asked.skip)
        return web.Response(status=204)

    async def decide(self, request: web.Request) -> web.Response:
        store, moderator, actions = self._services.require_store(), MODERATOR.get(), self.actions()
        choice = await read_fields(request, Choice)
        shown = self._services.shown_verdict(choice.item)

        def decide(connection: Connection) -> Decision:
            if shown:
                store.intake.keep(connection, shown)
            # The workers' policy may name an action that this server's does not.
            if choice.action not in {*actions, stored_item(connection, choice.item).action} - {"review"}:
                raise BadRecord("bad_record", f"action: should be one of {', '.join(actions)}")
            return decisions.decide(connection, choice, moderator, self._settings)

        decision = await store.write(decide)
        self._services.publish_soon()
        return respond(decision.to_dict())

    async def decided(self, request: web.Request) -> web.Response:
        query = read_query(request, DecisionsQuery)
        made = await self._services.require_store().read(decisions.made_after, query.after, query.limit)
        return respond(
            {"decisions": [each.to_dict() for _, each in made], "next": made[-1][0] if made else query.after}
        )

    async def undo(self, request: web.Request) -> web.Response:
        store, key = self._services.require_store(), request.match_info["decision"]
        undoing = await store.write(decisions.undo, key, MODERATOR.get(), self._settings)
        self._services.publish_soon()
        return respond(undoing.to_dict())

    async def history(self, request: web.Request) -> web.Response:
        return respond(await self._services.require_store().read(views.history, request.match_info["id"]))

    async def appeal(self, request: web.Request) -> web.Response:
        store, asked = self._services.require_store(), await read_fields(request, Appealed)
        filed = await store.write(decisions.appeal, asked.id, asked.reason, MODERATOR.get(), asked.item)
        return respond(filed.to_dict())

    async def repeat_offenders(self, request: web.Request) -> web.Response:
        store, query = self._services.require_store(), read_query(request, Limit)
        return respond({"authors": await store.read(authors.repeat_offenders, self._settings, query.limit)})

    async def pile_ons(self, request: web.Request) -> web.Response:
        found = await self._services.require_store().read(
            threads.latest_pile_ons, read_query(request, Limit).limit
        )
        return respond({"threads": [each.to_dict() for each in found]})

    async def quality(self, _request: web.Request) -> web.Response:
        return respond(await self._services.require_store().read(views.live_quality))
