"""The batches that a stage has in hand, so that it can fetch, compute and send at the same time.

They pass two queues, and never overtake each other:

    fetch -> fetched -> compute -> computed -> send -> acknowledge

Each step takes all that has queued while it was busy, so a slow model or a slow commit gets larger batches.
An offset stands for everything before it. So when a batch is given up, all those behind it are too, and
no later batch of its assignment is admitted.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from aiokafka import ConsumerRecord, TopicPartition

from agents.step import Outcome

QUEUE_BYTES = 4 << 20  # of input; a queue that holds so much is full, however few its records


@dataclass(slots=True, eq=False)
class Batch:
    """One fetch, and where the consumer stood after it."""

    records: list[ConsumerRecord]
    positions: dict[TopicPartition, int]
    assignment: Any  # aiokafka's; it stops being active when the group has rebalanced
    generation: int
    taken: asyncio.Event = field(default_factory=asyncio.Event)
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.size = sum(len(record.value or b"") for record in self.records)


@dataclass(slots=True)
class Work:
    """Batches in a row, with their outcomes once they are computed."""

    batches: list[Batch] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def records(self) -> list[ConsumerRecord]:
        return [record for batch in self.batches for record in batch.records]


class BatchQueues:
    """For one task that adds, one that computes and one that sends, all on one event loop."""

    def __init__(self, limit: int, calls_a_send: int = 1) -> None:
        self.limit = limit  # records in one call of the stage
        self._calls_a_send = calls_a_send
        self._fetched: list[Batch] = []
        self._computing: Work | None = None
        self._computed = Work()
        self._sending: Work | None = None
        self.closed = False
        self._abandoned: Any = None
        self._changed = asyncio.Event()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._changed.wait()

    async def until_at_most(self, seconds: float, condition: Callable[[], object]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.until(condition)

    def _notify(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _room_in(self, queue: Sequence[Batch], calls: int = 1) -> int:
        if sum(batch.size for batch in queue) >= QUEUE_BYTES:
            return 0
        return max(0, calls * self.limit - sum(len(batch.records) for batch in queue))

    def room(self) -> int:
        """How many records the next fetch may bring."""
        return self._room_in(self._fetched)

    def admits(self, assignment: Any) -> bool:
        return assignment.active and assignment is not self._abandoned and not self.closed

    def has_fetched(self) -> bool:
        return bool(self._fetched)

    def can_compute(self) -> bool:
        return bool(self._fetched and self._room_in(self._computed.batches, self._calls_a_send))

    def is_gathering(self) -> bool:
        """Whether the stage is behind, and the next send has room for a full call that is on its way."""
        coming = [*self._fetched, *(self._computing.batches if self._computing else ())]
        return not self._room_in(coming) and bool(self._room_in(self._computed.batches, self._calls_a_send))

    def can_send(self) -> bool:
        return bool(self._computed.batches)

    def is_empty(self) -> bool:
        return not (self._fetched or self._computing or self._computed.batches or self._sending)

    def add(self, batch: Batch) -> None:
        if not batch.taken.is_set() and self.admits(batch.assignment):
            self._fetched.append(batch)
            self._notify()
        batch.taken.set()

    def abandon(self, assignment: Any) -> None:
        """Start no more work for an assignment. What has been started is still sent."""
        self._abandoned = assignment
        self._fetched.clear()
        self._notify()

    def close(self) -> None:
        """Abandon every assignment, for good."""
        self.closed = True
        self.abandon(None)

    @contextmanager
    def computing(self) -> Iterator[Work]:
        """What has been fetched, to be given its outcomes. After an error it is first in line again."""
        count = records = 0
        for batch in self._fetched:
            records += len(batch.records)
            if count and records > self.limit:  # which has fallen since they were fetched
                break
            count += 1
        work = self._computing = Work(self._fetched[:count])
        del self._fetched[:count]
        self._notify()
        try:
            yield work
        except BaseException:
            self._fetched[:0] = [batch for batch in work.batches if self.admits(batch.assignment)]
            raise
        else:
            if work is self._computing:  # or else a send has failed meanwhile
                self._computed.batches += work.batches
                self._computed.outcomes += work.outcomes
        finally:
            self._computing = None
            self._notify()

    @contextmanager
    def sending(self) -> Iterator[Work]:
        """All that has been computed. An error gives it up, with everything behind it."""
        work = self._sending = self._computed
        self._computed = Work()
        self._notify()
        try:
            yield work
        except BaseException:
            self._computed = Work()
            self._computing = self._computing and Work()
            self.abandon(work.batches[-1].assignment)
            raise
        finally:
            self._sending = None
            self._notify()
