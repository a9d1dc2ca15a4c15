"""The routes that show where a shadow run and the live one disagree."""

import asyncio
import io
from collections.abc import Sequence
from typing import Annotated, Literal

from aiohttp import web
from pydantic import AfterValidator, BaseModel, Field

from agents.replay.shadow import shadow_names
from agents.selection import parse_time
from decloak.files.changes import ChangeWriter
from decloak.review.erasure import not_forgotten
from decloak.review.sides import SIDES, ChangedComment
from decloak.server.bodies import read_query, respond
from decloak.server.disagreements import ChangeFilters, Judged
from decloak.server.errors import Refusal
from decloak.server.services import Services
from decloak.server.shadows import ShadowComparison, Shadows

WAIT_SECONDS = 10
EXPORT_BATCH = 200
CONTENT_TYPES = {"jsonl": "application/jsonl", "csv": "text/csv"}


def _checked_time(typed: str) -> str:
    parse_time(typed)
    return typed


class ComparedRange(BaseModel):
    since: Annotated[str, Field(max_length=40), AfterValidator(_checked_time)] = "24h"
    max_age: float = Field(default=10, ge=0, allow_inf_nan=False)


class ChangesQuery(ComparedRange, ChangeFilters):
    limit: int = Field(default=50, ge=1, le=500)
    offset: int = Field(default=0, ge=0, le=10**9)


class ExportQuery(ComparedRange):
    format: Literal["jsonl", "csv"] = "jsonl"


class ShadowRoutes:
    def __init__(self, services: Services) -> None:
        self._services = services

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/v1/shadows", self.listed),
            web.get("/v1/shadows/{name}", self.compared),
            web.get("/v1/shadows/{name}/changes", self.export),
        ]

    def _shadows(self) -> Shadows:
        if self._services.stream is None:
            raise Refusal(409, "no_broker", "start the server with --broker to see shadow runs")
        return self._services.stream.shadows

    async def listed(self, _request: web.Request) -> web.Response:
        self._shadows()
        return respond({"shadows": await shadow_names(self._services.settings)})

    async def compared(self, request: web.Request) -> web.Response:
        query = read_query(request, ChangesQuery)
        found = await self._comparison(request, query, WAIT_SECONDS)
        if found is None:
            return _still_comparing()
        return respond(
            found.totals.model_dump(exclude={"examples"})
            | {
                "compared_at": found.began_at,
                "right": {side: found.changes.count(ChangeFilters(right=side)) for side in SIDES},
                "kinds": found.changes.kinds(),
                "matching": found.changes.count(query),
                "changes": await self._shown(found.changes.page(query, query.limit, query.offset)),
            }
        )

    async def export(self, request: web.Request) -> web.StreamResponse:
        query = read_query(request, ExportQuery)
        found = await self._comparison(request, query, None)
        if found is None:
            raise Refusal(
                429, "too_many_comparisons", "newer comparisons took its place", {"Retry-After": "5"}
            )
        response = web.StreamResponse(
            headers={"Content-Type": f"{CONTENT_TYPES[query.format]}; charset=utf-8"}
        )
        await response.prepare(request)
        buffer = io.BytesIO()
        writer = ChangeWriter(buffer, is_csv=query.format == "csv")
        try:
            for batch in found.changes.batches(EXPORT_BATCH):
                writer.write(await self._shown(batch))
                await response.write(buffer.getvalue())
                buffer.truncate(buffer.seek(0))
                await asyncio.sleep(0)
        except BaseException:
            if request.transport:  # the status has been sent, and half an export must not pass for all of it
                request.transport.abort()
            raise
        await response.write_eof(buffer.getvalue())
        return response

    async def _comparison(
        self, request: web.Request, query: ComparedRange, wait_seconds: float | None
    ) -> ShadowComparison | None:
        name = request.match_info["name"]
        found = await self._shadows().comparison(name, query.since, query.max_age, wait_seconds)
        if found and self._services.store:
            await found.add_decisions(self._services.store)
        return found

    async def _shown(self, rows: Sequence[Judged]) -> list[ChangedComment]:
        """The topics still hold what `decloak forget` has erased."""
        verdicts = [pair.before for pair, _ in rows]
        if store := self._services.store:
            verdicts = await store.read(not_forgotten, verdicts, self._services.settings)
        kept = {verdict.source for verdict in verdicts}
        return [ChangedComment.of(pair, decision) for pair, decision in rows if pair.before.source in kept]


def _still_comparing() -> web.Response:
    return web.json_response({"comparing": True}, status=202, headers={"Retry-After": "1"})
