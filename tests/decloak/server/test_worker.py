import asyncio
import threading

import pytest

from decloak.server.errors import Refusal
from decloak.server.worker import Worker
from pipeline.records import Comment


class Echo:
    """Answers each comment with its text once let go, so that a test decides when a batch ends."""

    def __init__(self):
        self.batches = []
        self.busy, self.go = threading.Event(), threading.Event()

    def __call__(self, comments):
        texts = [comment.text for comment in comments]
        self.batches.append(texts)
        self.busy.set()
        assert self.go.wait(30)
        if "poison" in texts:
            raise ValueError("poison")
        return texts


def ask(worker, *texts):
    return asyncio.create_task(worker.moderate([Comment("1", text) for text in texts]))


async def busy_worker(max_queue=100):
    echo = Echo()
    worker = Worker(echo, max_queue)
    first = ask(worker, "first")
    await asyncio.to_thread(echo.busy.wait)
    return echo, worker, first


def test_requests_that_wait_share_a_batch_and_get_their_own_answers():
    async def scenario():
        echo, worker, first = await busy_worker()
        others = [ask(worker, "a", "b"), ask(worker, "c")]
        echo.go.set()
        assert await asyncio.gather(first, *others) == [["first"], ["a", "b"], ["c"]]
        assert echo.batches == [["first"], ["a", "b", "c"]]

    asyncio.run(scenario())


def test_a_full_queue_refuses_at_once_and_a_client_that_leaves_frees_its_place():
    async def scenario():
        echo, worker, first = await busy_worker(max_queue=2)
        leaving = ask(worker, "left")
        with pytest.raises(Refusal) as refused:
            await ask(worker, "refused")
        response = refused.value.response()
        assert (response.status, int(response.headers["Retry-After"])) == (429, 1)
        leaving.cancel()
        later = ask(worker, "later")
        echo.go.set()
        await asyncio.gather(first, later)
        assert echo.batches == [["first"], ["later"]]

    asyncio.run(scenario())


def test_a_comment_that_breaks_a_stage_fails_only_its_own_request():
    async def scenario():
        echo, worker, _ = await busy_worker()
        poison, innocent = ask(worker, "poison"), ask(worker, "innocent")
        echo.go.set()
        assert await innocent == ["innocent"]
        with pytest.raises(ValueError, match="poison"):
            await poison

    asyncio.run(scenario())
