"""Who may ask: whoever has the key or, without one, this machine's own programs and the page itself."""

import hmac
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from decloak.server.errors import Refusal
from decloak.settings import ServerSettings, SettingsError

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def guard(settings: ServerSettings) -> Middleware:
    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    if not key and not is_loopback(settings.host):
        raise SettingsError(f"binding {settings.host} opens the server to others, so set DECLOAK_API_KEY too")

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not key:
            _require_own_origin(request)
        elif not (request.match_info.route.name or "").startswith("public.") and not _bears(request, key):
            message = "send the API key as `Authorization: Bearer KEY`"
            raise Refusal(401, "invalid_api_key", message, {"WWW-Authenticate": "Bearer"})
        return await handler(request)

    return check


async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def _bears(request: web.Request, key: str) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    same = hmac.compare_digest(*(text.encode(errors="surrogateescape") for text in (given.strip(), key)))
    return same and scheme.lower() == "bearer"


def _require_own_origin(request: web.Request) -> None:
    """Any site open in a browser can reach loopback: by a form, or by pointing its own name at 127.0.0.1."""
    try:
        name = URL(f"//{request.host}").host or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        raise Refusal(
            403, "bad_host", "ask by localhost or 127.0.0.1; any other name needs DECLOAK_API_KEY set"
        )
    if request.headers.get("Origin") not in (None, f"http://{request.host}"):
        raise Refusal(403, "bad_origin", "pages from other origins may not use this server")
