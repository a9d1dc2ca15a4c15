"""Request bodies of bounded size, and JSON responses."""

import asyncio
import re
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from decloak.server.errors import Refusal
from pipeline.comments import decode_json
from pipeline.errors import BadRecord
from pipeline.toml import describe

Fields = TypeVar("Fields", bound=BaseModel)

READ_SECONDS = 30
# An escaped backslash, a whole surrogate pair, or (captured) half of one, as JSON writes them.
_SURROGATES = re.compile(
    rb"\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|(\\u(?i:d[89a-f][0-9a-f]{2}))"
)


def _well_formed(body: bytes) -> bytes:
    """A client that cuts a string in UTF-16 leaves half a surrogate pair. It becomes U+FFFD, as in Python."""
    return _SURROGATES.sub(lambda found: rb"\ufffd" if found[1] else found[0], body)


async def read_body(request: web.Request) -> bytes:
    limit = request.client_max_size
    too_large = Refusal(413, "body_too_large", f"a body holds at most {limit:,} bytes")
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        async with asyncio.timeout(READ_SECONDS):
            return _well_formed((await request.read()).removeprefix(b"\xef\xbb\xbf"))
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except web.RequestPayloadError:
        raise Refusal(400, "bad_body", "the body does not match its Content-Encoding or its length") from None
    except TimeoutError:
        raise Refusal(408, "timeout", f"the body took more than {READ_SECONDS} seconds to arrive") from None


async def read_fields(request: web.Request, kind: type[Fields]) -> Fields:
    """A JSON object. An empty body gives no fields."""
    body = await read_body(request)
    fields = decode_json(body) if body.strip() else {}
    if not isinstance(fields, dict):
        raise BadRecord("not_object", "the body is not a JSON object")
    return _validated(fields, kind)


def read_query(request: web.Request, kind: type[Fields]) -> Fields:
    """An empty value is none, as a form sends it."""
    return _validated({name: value for name, value in request.query.items() if value}, kind)


def _validated(fields: dict[str, Any], kind: type[Fields]) -> Fields:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        fault["input"] = {}  # it may be large, or someone's words
        raise BadRecord("bad_record", f"{'.'.join(map(str, fault['loc']))}: {describe(fault, ())}") from None


def respond(content: Any) -> web.Response:
    return web.Response(body=to_json(content), content_type="application/json", charset="utf-8")
