"""Request bodies of bounded size, and JSON responses."""

import asyncio
from typing import Any

from aiohttp import web
from pydantic_core import to_json

from decloak.server.errors import Refusal

READ_SECONDS = 30


async def read_body(request: web.Request) -> bytes:
    limit = request.client_max_size
    too_large = Refusal(413, "body_too_large", f"a body holds at most {limit:,} bytes")
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        async with asyncio.timeout(READ_SECONDS):
            return (await request.read()).removeprefix(b"\xef\xbb\xbf")
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except web.RequestPayloadError:
        raise Refusal(400, "bad_body", "the body does not match its Content-Encoding or its length") from None
    except TimeoutError:
        raise Refusal(408, "timeout", f"the body took more than {READ_SECONDS} seconds to arrive") from None


def respond(content: Any) -> web.Response:
    return web.Response(body=to_json(content), content_type="application/json", charset="utf-8")
