import asyncio
import threading

import pytest

from decloak.batches import BATCH_WEIGHT
from decloak.server.batcher import Batcher
from decloak.server.errors import Refusal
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


def ask(batcher, *texts):
    return asyncio.create_task(batcher.moderate([Comment("1", text) for text in texts]))


async def busy_batcher(max_queue=100):
    echo = Echo()
    batcher = Batcher(echo, max_queue)
    first = ask(batcher, "first")
    await asyncio.to_thread(echo.busy.wait)
    return echo, batcher, first


def test_requests_that_wait_share_a_batch_and_get_their_own_answers():
    async def scenario():
        echo, batcher, first = await busy_batcher()
        others = [ask(batcher, "a", "b"), ask(batcher, "c")]
        echo.go.set()
        assert await asyncio.gather(first, *others) == [["first"], ["a", "b"], ["c"]]
        assert echo.batches == [["first"], ["a", "b", "c"]]

    asyncio.run(scenario())


def test_a_full_queue_refuses_at_once_and_a_client_that_leaves_frees_its_place():
    async def scenario():
        echo, batcher, first = await busy_batcher(max_queue=2)
        leaving = ask(batcher, "left")
        with pytest.raises(Refusal) as refused:
            await ask(batcher, "refused")
        response = refused.value.response()
        assert (response.status, int(response.headers["Retry-After"])) == (429, 1)
        leaving.cancel()
        later = ask(batcher, "later")
        echo.go.set()
        await asyncio.gather(first, later)
        assert echo.batches == [["first"], ["later"]]

    asyncio.run(scenario())


def test_the_rest_of_a_large_request_is_dropped_when_its_client_leaves():
    async def scenario():
        echo = Echo()
        batcher = Batcher(echo, 10 * BATCH_WEIGHT)
        leaving = ask(batcher, *["left"] * (3 * BATCH_WEIGHT))
        await asyncio.to_thread(echo.busy.wait)
        leaving.cancel()
        echo.go.set()
        texts = [str(number) for number in range(BATCH_WEIGHT + 1)]
        assert await ask(batcher, *texts) == texts
        assert sum(batch.count("left") for batch in echo.batches) == BATCH_WEIGHT

    asyncio.run(scenario())


def test_a_comment_that_breaks_a_stage_fails_only_its_own_request():
    async def scenario():
        echo, batcher, _ = await busy_batcher()
        poison, innocent = ask(batcher, "poison"), ask(batcher, "innocent")
        echo.go.set()
        assert await innocent == ["innocent"]
        with pytest.raises(ValueError, match="poison"):
            await poison

    asyncio.run(scenario())
