"""The options that choose part of a topic."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from decloak.settings import SettingsError

if TYPE_CHECKING:
    from agents.selection import RecordSelection

Typed = TypeVar("Typed")
Parsed = TypeVar("Parsed")

Since = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="From an ISO time (UTC by default), an age such as 2h, or epoch ms."),
]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Up to, but not including, a time.")]
Offsets = Annotated[
    list[str] | None,
    typer.Option(metavar="RANGE", help="START:END or PARTITION=START:END, without END itself; repeatable."),
]


def _parsed(flag: str, parse: Callable[[Typed], Parsed], typed: Typed) -> Parsed:
    try:
        return parse(typed)
    except ValueError as error:
        raise SettingsError(f"{flag}: {error}") from None


def select(
    since: str | None, until: str | None, offsets: list[str] | None, share: str = "1/1"
) -> "RecordSelection":
    from agents.selection import RecordSelection, parse_offsets, parse_share, parse_time

    start = None if since is None else _parsed("--since", parse_time, since)
    end = None if until is None else _parsed("--until", parse_time, until)
    if start is not None and end is not None and start >= end:
        raise SettingsError("--since must be earlier than --until")
    ranges = _parsed("--offsets", parse_offsets, offsets or [])
    return RecordSelection(start, end, ranges, _parsed("--share", parse_share, share))
