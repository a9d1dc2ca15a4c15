import asyncio
import os
import shutil
import threading
from contextlib import AsyncExitStack, ExitStack, closing

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from decloak.server.app import listening
from decloak.settings import load_settings
from pipeline.stages import Stages
from tests.support.outside import Kafka
from tests.support.review import Review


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


@pytest.fixture
def review(sqlite_url):
    """The database that `serve(database=sqlite_url)` will use, for putting verdicts in and looking."""
    with closing(Review(sqlite_url)) as opened:
        yield opened


@pytest.fixture
def client():
    with ExitStack() as opened:

        def connect(url, key=None):
            headers = {"Authorization": f"Bearer {key}"} if key else {}
            return opened.enter_context(
                httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=60)
            )

        yield connect


@pytest.fixture(scope="session")
def kafka(kafka_broker):
    return Kafka(kafka_broker)


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("no chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest.fixture
def new_page(browser):
    """Tabs that fail the test on a script error, a refused resource or a request to another host."""
    tabs, faults = [], []

    def new(**options):
        tab = browser.new_page(**{"locale": "en-GB"} | options)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        tab.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
        tabs.append(tab)
        return tab

    yield new
    for tab in tabs:
        faults += filter(None, [tab.evaluate("window.ran")])
        tab.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()
