"""The routes that run the models."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from aiohttp import web

from decloak.moderator import as_comments
from decloak.server import openai
from decloak.server.bodies import read_body, respond
from decloak.server.errors import Refusal
from decloak.server.worker import Worker
from decloak.settings import Settings
from pipeline.comments import decode_json
from pipeline.errors import BadRecord
from pipeline.records import Comment
from pipeline.stages import Stages

WARM_UP = [Comment("1", "你就是个辣鸡"), Comment("2", "you 1d10t")]


class ModelRoutes:
    def __init__(self, settings: Settings, stages: Stages) -> None:
        self._settings = settings
        self._stages = stages
        self._worker = Worker(stages.moderate, settings.max_queue)

    async def load(self, _app: web.Application) -> AsyncIterator[None]:
        """A bad lexicon, policy or model stops the start, and the first client does not wait for loading."""
        await asyncio.to_thread(self._stages.moderate, WARM_UP)
        yield
        self._worker.close()

    async def moderate(self, request: web.Request) -> web.Response:
        body = decode_json(await read_body(request))
        verdicts = [verdict.to_dict() for verdict in await self._worker.moderate(self._comments(body))]
        return respond(verdicts if isinstance(body, list) else verdicts[0])

    async def moderations(self, request: web.Request) -> web.Response:
        texts = openai.read_input(decode_json(await read_body(request)))
        verdicts = await self._worker.moderate(self._comments(texts))
        return respond(openai.write_response(verdicts, self._settings.profile))

    async def explain(self, request: web.Request) -> web.Response:
        from pipeline.explain import explain

        (comment,) = self._comments([decode_json(await read_body(request))])
        explanation = await self._worker.alone(comment, lambda: explain(self._stages, comment.text))
        return respond(explanation.to_dict())

    def _comments(self, body: Any) -> list[Comment]:
        items = body if isinstance(body, list) else [body]
        if len(items) > self._settings.max_batch:
            message = f"a request holds at most {self._settings.max_batch} comments, not {len(items)}"
            raise Refusal(413, "batch_too_large", message)
        try:
            return list(as_comments(items, self._settings))
        except BadRecord as fault:
            usage = f'send {{"{self._settings.text_field}": "..."}} or a list of those'
            raise BadRecord(fault.reason, f"{fault.detail}; {usage}") from None
