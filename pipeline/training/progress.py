"""Progress on standard error."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Sequence[Item], description: str) -> Iterable[Item]:
    return track(
        items, description, console=Console(stderr=True), refresh_per_second=2, disable=len(items) < 2
    )
