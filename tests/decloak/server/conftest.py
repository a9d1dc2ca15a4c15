import asyncio
import threading
from contextlib import AsyncExitStack

import pytest

from decloak.server.app import listening
from decloak.settings import load_settings
from pipeline.stages import Stages


@pytest.fixture(scope="session")
def served_stages():
    return Stages(load_settings(profile="fast"))


@pytest.fixture
def serve(served_stages):
    """Starts a server on a free loopback port with the given settings, and returns its URL."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    servers = AsyncExitStack()

    def start(stages=served_stages, **settings):
        server = listening(load_settings(profile="fast", port=0, **settings), stages)
        return str(asyncio.run_coroutine_threadsafe(servers.enter_async_context(server), loop).result())

    yield start
    asyncio.run_coroutine_threadsafe(servers.aclose(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
