"""Who is asking: whoever has a key or, while there are none, this machine's programs and the page."""

import hmac
from contextvars import ContextVar
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from yarl import URL

from decloak.review import moderators
from decloak.server.errors import Refusal
from decloak.server.store import Store
from decloak.settings import ServerSettings, SettingsError

MODERATOR: ContextVar[str] = ContextVar("moderator")  # who made the request in hand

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


async def guard(settings: ServerSettings, store: Store | None) -> Middleware:
    api_key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    open_to_this_machine = not api_key and is_loopback(settings.host)

    async def any_moderators() -> bool:
        return store is not None and await store.read(moderators.any_moderators)

    if not (api_key or open_to_this_machine or await any_moderators()):
        raise SettingsError(f"binding {settings.host} opens the server to others, so set DECLOAK_API_KEY too")

    async def identify(given: str, route: str) -> str | None:
        if api_key and hmac.compare_digest(
            *(key.encode(errors="surrogateescape") for key in (given, api_key))
        ):
            return moderators.API
        if given.startswith(
            moderators.KEY_PREFIX
        ):  # looked up each time, so that removal takes effect at once
            return await store.read(moderators.owner_of, given) if store else None
        # Moderators' keys must not lock this machine's programs out of the routes that reveal nothing.
        if open_to_this_machine and (route.startswith("models.") or not await any_moderators()):
            return moderators.LOCAL
        return None

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        route = request.match_info.route.name or ""
        if route.startswith("public."):
            if open_to_this_machine and (refusal := _foreign(request)) and not await any_moderators():
                raise refusal
            return await handler(request)
        caller = await identify(_bearer(request), route)
        if caller is None:
            message = "send the API key, or a moderator's, as `Authorization: Bearer KEY`"
            raise Refusal(401, "invalid_api_key", message, {"WWW-Authenticate": "Bearer"})
        if caller == moderators.LOCAL and (refusal := _foreign(request)):
            raise refusal
        MODERATOR.set(caller)
        return await handler(request)

    return check


async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def _bearer(request: web.Request) -> str:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else ""


def _foreign(request: web.Request) -> Refusal | None:
    """Any site open in a browser can reach loopback: by a form, or by pointing its own name at 127.0.0.1."""
    try:
        name = URL(f"//{request.host}").host or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        return Refusal(
            403, "bad_host", "ask by localhost or 127.0.0.1; any other name needs DECLOAK_API_KEY set"
        )
    if request.headers.get("Origin") not in (None, f"http://{request.host}"):
        return Refusal(403, "bad_origin", "pages from other origins may not use this server")
    return None
