"""A time limit on a request's headers. aiohttp has one only for idle connections, and that must be long."""

import asyncio
from typing import cast

from aiohttp import web
from aiohttp.typedefs import Handler

HEADER_SECONDS = 20.0


class TimedConnection(asyncio.Protocol):
    """Wraps aiohttp's protocol. The clock runs from connecting, or a request's first byte, to its handler."""

    def __init__(self, inner: asyncio.Protocol) -> None:
        self._inner = inner
        self._deadline: asyncio.TimerHandle | None = None
        self.answering = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._start_clock()
        self._inner.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        if not self.answering and self._deadline is None:
            self._start_clock()
        self._inner.data_received(data)

    def connection_lost(self, error: Exception | None) -> None:
        self.stop_clock()
        self._inner.connection_lost(error)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._inner.resume_writing()

    def _start_clock(self) -> None:
        self._deadline = asyncio.get_running_loop().call_later(HEADER_SECONDS, self._transport.close)

    def stop_clock(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None


@web.middleware
async def headers_arrived(request: web.Request, handler: Handler) -> web.StreamResponse:
    connection = request.transport and request.transport.get_protocol()
    if not isinstance(connection, TimedConnection):
        return await handler(request)
    connection.stop_clock()
    connection.answering = True
    try:
        return await handler(request)
    finally:
        connection.answering = False
