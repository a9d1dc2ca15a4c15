"""Waiting on something outside the worker: for how long, and giving up on it."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

Result = TypeVar("Result")

CHECK_SECONDS = 0.1


class GivenUp(Exception):
    """The work was cancelled, since it is no longer wanted."""


async def unless(unwanted: Callable[[], bool], work: Coroutine[Any, Any, Result]) -> Result:
    """The condition is polled, because it may be set from another thread's event loop."""
    if unwanted():
        work.close()
        raise GivenUp
    task = asyncio.create_task(work)
    try:
        while not (await asyncio.wait([task], timeout=CHECK_SECONDS))[0]:
            if unwanted():
                raise GivenUp
        return task.result()
    finally:
        task.cancel()


class Waiting:
    """How long a stage has been held up by Kafka or the registry, which a restart would not cure."""

    def __init__(self) -> None:
        self._starts: list[float] = []

    @contextmanager
    def held(self) -> Iterator[None]:
        self._starts.append(start := time.monotonic())
        try:
            yield
        finally:
            self._starts.remove(start)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._starts[0] if self._starts else 0
