"""The routes that run the models."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from aiohttp import web

from decloak.moderator import as_comments
from decloak.review.items import digest
from decloak.server import openai
from decloak.server.batcher import Batcher
from decloak.server.bodies import read_body, respond
from decloak.server.errors import Refusal
from decloak.server.services import Services
from pipeline.comments import decode_json, read_comment
from pipeline.errors import BadRecord
from pipeline.records import Comment, Verdict
from pipeline.reloading import ModelReloader
from pipeline.stages import Stages

WARM_UP = [Comment("1", "你就是个辣鸡"), Comment("2", "you 1d10t")]


class ModelRoutes:
    def __init__(self, services: Services, stages: Stages) -> None:
        self._services = services
        self._settings = settings = services.settings
        self._stages = stages
        self._batcher = Batcher(stages.moderate, settings.max_queue)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/moderate", self.moderate, name="models.moderate"),
            web.post("/v1/moderations", self.moderations, name="models.moderations"),
            web.post("/internal/explain", self.explain),
        ]

    async def load(self, _app: web.Application) -> AsyncIterator[None]:
        """A bad lexicon, policy or model stops the start, and the first client does not wait for loading."""
        await asyncio.to_thread(self._warm_up)
        reloader = ModelReloader(self._stages)
        reloader.start()
        yield
        self._batcher.close()
        await asyncio.to_thread(reloader.stop)

    def _warm_up(self) -> None:
        self._stages.moderate(WARM_UP)
        # The cheap models settle an easy comment, and would leave the encoders to the first hard one.
        self._stages.filter.check()
        self._stages.classify.check()

    async def moderate(self, request: web.Request) -> web.Response:
        body = decode_json(await read_body(request))
        items = body if isinstance(body, list) else [body]
        verdicts = await self._batcher.moderate(self._comments(items))
        await self._services.add([self._as_stored(*each) for each in zip(verdicts, items, strict=True)])
        answers = [verdict.to_dict() for verdict in verdicts]
        return respond(answers if isinstance(body, list) else answers[0])

    def _as_stored(self, verdict: Verdict, given: Any) -> Verdict:
        """A position in a request is no id: a decision about "1" would be enforced on some other comment."""
        names = self._settings.text_field, self._settings.id_field
        if isinstance(given, dict) and read_comment(given, "", *names).id:
            return verdict
        return replace(verdict, id=f"unnamed:{digest(verdict.text, repr(verdict.meta))}")

    async def moderations(self, request: web.Request) -> web.Response:
        texts = openai.read_input(decode_json(await read_body(request)))
        verdicts = await self._batcher.moderate(self._comments(texts))
        return respond(openai.write_response(verdicts, self._settings.profile))

    async def explain(self, request: web.Request) -> web.Response:
        from pipeline.explain import explain

        (comment,) = self._comments([decode_json(await read_body(request))])
        explanation = await self._batcher.alone(comment, lambda: explain(self._stages, comment.text))
        return respond(explanation.to_dict())

    def _comments(self, items: list[Any]) -> list[Comment]:
        if len(items) > self._settings.max_batch:
            message = f"a request holds at most {self._settings.max_batch} comments, not {len(items)}"
            raise Refusal(413, "batch_too_large", message)
        try:
            return list(as_comments(items, self._settings))
        except BadRecord as fault:
            usage = f'send {{"{self._settings.text_field}": "..."}} or a list of those'
            raise BadRecord(fault.reason, f"{fault.detail}; {usage}") from None
