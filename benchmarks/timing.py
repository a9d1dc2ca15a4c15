"""Timing on one thread by its own CPU clock, which other load on the machine hardly moves."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def cpu_seconds(work: Callable[..., Result], *arguments: object) -> tuple[float, Result]:
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result
