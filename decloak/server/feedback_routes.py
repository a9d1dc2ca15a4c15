"""Corrections in, and their export. `/v1/feedback` promises Kafka; the page's routes work without it."""

from dataclasses import replace

from aiohttp import web
from pydantic_core import to_json

from decloak.feedback import Feedback, export_rows, read_feedback
from decloak.review import corrections
from decloak.server.bodies import read_body, respond
from decloak.server.services import Services
from pipeline.records import now_ms


class FeedbackRoutes:
    def __init__(self, services: Services) -> None:
        self._services = services

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/feedback", self.correct_on_kafka),
            web.get("/v1/feedback", self.export_from_kafka),
            web.post("/internal/corrections", self.correct),
            web.get("/internal/corrections", self.export),
        ]

    async def correct_on_kafka(self, request: web.Request) -> web.Response:
        """A caller may read the topic straight afterwards, so this waits a little for the broker."""
        stream = self._services.require_stream()
        response = await self.correct(request)
        await stream.flush("feedback")
        return response

    async def correct(self, request: web.Request) -> web.Response:
        feedback = replace(Feedback.from_json(await read_body(request)), created_at=now_ms())
        if self._services.stream and not self._services.store:
            await self._services.stream.send_unstored(feedback)
        else:
            await self._services.require_store().write(corrections.add, feedback)
            self._services.publish_soon()
        return respond(feedback.to_dict())

    async def export_from_kafka(self, request: web.Request) -> web.Response:
        self._services.require_stream()
        return await self.export(request)

    async def export(self, _request: web.Request) -> web.Response:
        """The topic may hold older corrections than the store, and the store some that the topic has not."""
        found = []
        if self._services.stream:
            found += await read_feedback(self._services.settings)
        if self._services.store or not self._services.stream:
            found += await self._services.require_store().read(corrections.stored)
        rows = export_rows(sorted(found, key=lambda feedback: feedback.created_at))
        body = b"".join(to_json(row) + b"\n" for row in rows)
        return web.Response(body=body, content_type="application/jsonl", charset="utf-8")
