"""The whole queueing policy: one thread runs the models, and waiting requests share its next batch."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from decloak.batches import BATCH_WEIGHT, batches, weight
from decloak.server.errors import Refusal
from pipeline.records import Comment, Verdict

Result = TypeVar("Result")

LINGER_SECONDS = 0.001
LONGEST_LINGER_SECONDS = 0.05


class Job(NamedTuple):
    comments: Sequence[Comment]
    weight: int
    answer: asyncio.Future[list[Verdict]]


class Batcher:
    def __init__(self, moderate: Callable[[Sequence[Comment]], list[Verdict]], max_queue: int) -> None:
        self._moderate = moderate
        self._max_queue = max_queue
        self._thread = ThreadPoolExecutor(1, "models")
        self._jobs: deque[Job] = deque()
        self._draining: asyncio.Task[None] | None = None
        self._seconds_a_weight = 0.0
        self._expected_jobs = 0
        self._expected_by = 0.0
        self.waiting = 0

    async def moderate(self, comments: Sequence[Comment]) -> list[Verdict]:
        """A large request goes in parts, so others get their turn, and it stops if its client goes."""
        with self._admitted(comments):
            verdicts = []
            for part in batches(comments, BATCH_WEIGHT):
                verdicts += await self._queued(part)
            return verdicts

    async def _queued(self, comments: Sequence[Comment]) -> list[Verdict]:
        job = Job(comments, sum(map(weight, comments)), asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        try:
            return await job.answer
        except asyncio.CancelledError:  # the client has gone
            self._jobs = deque(other for other in self._jobs if other is not job)
            raise

    async def alone(self, comment: Comment, work: Callable[[], Result]) -> Result:
        """Other work with the models, between batches."""
        with self._admitted([comment]):
            return await asyncio.wrap_future(self._thread.submit(work))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    @contextmanager
    def _admitted(self, comments: Sequence[Comment]) -> Iterator[None]:
        total = sum(map(weight, comments))
        if total > self._max_queue:
            message = (
                f"this much text counts as {total} comments and the queue holds {self._max_queue}; split it"
            )
            raise Refusal(413, "batch_too_large", message)
        if self.waiting + total > self._max_queue:
            seconds = max(1, math.ceil(self.waiting * self._seconds_a_weight))
            raise Refusal(429, "queue_full", "too many comments are waiting", {"Retry-After": str(seconds)})
        self.waiting += total
        try:
            yield
        finally:
            self.waiting -= total

    async def _drain(self) -> None:
        while self._jobs:
            await self._linger()
            batch, total = [], 0
            while self._jobs and total < BATCH_WEIGHT:
                batch.append(self._jobs.popleft())
                total += batch[-1].weight
            if batch:
                started = time.monotonic()
                await self._answer(batch)
                seconds = time.monotonic() - started
                self._seconds_a_weight = seconds / max(total, 1)
                self._expected_jobs = len(batch) + len(self._jobs)
                self._expected_by = time.monotonic() + min(seconds / 3, LONGEST_LINGER_SECONDS)

    async def _linger(self) -> None:
        """Clients just answered tend to ask again at once, and one full batch is cheaper than two halves."""
        await asyncio.sleep(0)
        while (
            len(self._jobs) < self._expected_jobs
            and self.waiting < BATCH_WEIGHT
            and time.monotonic() < self._expected_by
        ):
            await asyncio.sleep(LINGER_SECONDS)

    async def _answer(self, batch: Sequence[Job]) -> None:
        comments = [comment for job in batch for comment in job.comments]
        try:
            verdicts = iter(await asyncio.wrap_future(self._thread.submit(self._moderate, comments)))
        except Exception as error:
            if len(batch) > 1:  # one client's comment must not fail the others' requests
                for job in batch:
                    if not job.answer.done():
                        await self._answer([job])
            elif not batch[0].answer.done():
                batch[0].answer.set_exception(error)
            return
        for job in batch:
            own = [next(verdicts) for _ in job.comments]
            if not job.answer.done():
                job.answer.set_result(own)
