"""Every refusal is JSON in OpenAI's shape, so that one client can read both routes."""

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from decloak.review.errors import ReviewError, Unknown
from pipeline.errors import BadRecord, DecloakError

log = structlog.get_logger()


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.headers = headers

    def response(self) -> web.Response:
        kind = "invalid_request_error" if self.status < 500 else "server_error"
        error = {"message": str(self), "type": kind, "code": self.code, "param": None}
        return web.json_response({"error": error}, status=self.status, headers=self.headers)


@web.middleware
async def as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refusal as refusal:
        return refusal.response()
    except BadRecord as fault:
        return Refusal(400, fault.reason, fault.detail).response()
    except ReviewError as error:
        return Refusal(404 if isinstance(error, Unknown) else 409, error.code, str(error)).response()
    except web.HTTPClientError as error:
        allow = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
        return Refusal(error.status, error.reason.lower().replace(" ", "_"), error.reason, allow).response()
    except DecloakError as error:
        log.error("request failed", error=str(error))
        return Refusal(503, "unavailable", str(error), {"Retry-After": "5"}).response()
    except Exception:
        log.exception("request failed")
        return Refusal(500, "internal", "the request failed; the server's log says why").response()
