"""`decloak dead list` and `decloak dead resend`."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import orjson
import structlog
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from agents.settings import CONNECTION, REGISTRY
from decloak.cli.options import Command, takes
from decloak.cli.ranges import Offsets, Since, Until, select
from decloak.cli.status import Status, complain
from decloak.files.writers import open_output
from decloak.output.terminal import printable
from decloak.settings import Settings

if TYPE_CHECKING:
    from agents.dead_letters import DeadLetter

log = structlog.get_logger()

SHOWN = 120

Letters = AsyncIterator[list["DeadLetter"]]


def _choosing_letters(command: Callable[[Settings, Letters], None]) -> Command:
    """Give a command the options that choose among dead letters, and hand it the chosen ones."""

    def with_letters(
        settings: Settings,
        reason: Annotated[
            list[str] | None, typer.Option(metavar="CODE", help="Only this reason; repeatable.")
        ] = None,
        stage: Annotated[
            list[str] | None, typer.Option(metavar="NAME", help="Only this stage; repeatable.")
        ] = None,
        ids: Annotated[
            list[str] | None, typer.Option("--id", metavar="ID", help="Only this comment; repeatable.")
        ] = None,
        since: Since = None,
        until: Until = None,
        offsets: Offsets = None,
    ) -> None:
        from agents.dead_letters import read_dead_letters

        selection = select(since, until, offsets)
        command(settings, read_dead_letters(settings, selection, reason=reason, stage=stage, id=ids))

    with_letters.__name__, with_letters.__doc__ = command.__name__, command.__doc__
    return with_letters


@takes(*CONNECTION, *REGISTRY, "output")
@_choosing_letters
def list_letters(settings: Settings, batches: Letters) -> None:
    """Show the records that a stage refused, and why."""
    from agents.values import open_registry

    registry = open_registry(settings)

    async def show() -> None:
        count = 0
        with open_output(settings.output) as stream:
            async for letters in batches:
                rows = [letter.to_dict(registry) for letter in letters]
                if not stream.isatty():
                    stream.writelines(orjson.dumps(row) + b"\n" for row in rows)
                elif letters:
                    Console().print(_table(rows, header=not count))
                count += len(letters)
        if sys.stderr.isatty():
            complain(f"{count:,} dead letters")

    asyncio.run(show())


def _table(rows: Sequence[dict[str, object]], header: bool) -> Table:
    table = Table(box=None, pad_edge=False, expand=True, show_header=header)
    shares = {"id": 2, "stage": 1, "reason": 2, "detail": 4, "value": 4}
    for name, share in shares.items():
        table.add_column(name, ratio=share, overflow="fold")
    for fields in rows:
        table.add_row(*(Text(printable(str(fields[name])[:SHOWN])) for name in shares))
    return table


@takes(*CONNECTION, *REGISTRY, "input_topic")
@_choosing_letters
def resend(settings: Settings, batches: Letters) -> None:
    """Send dead letters back to the stage that refused them, under the same ids and byte for byte."""
    from agents import dead_letters
    from agents.outbox import open_outbox

    async def send() -> int:
        total = unsent = 0
        async with open_outbox(settings) as outbox:
            async for letters in batches:
                failed = await dead_letters.resend(settings, outbox, letters)
                for letter, fault in failed:
                    complain(f"{letter.id[:SHOWN]} was not sent: {fault}")
                total, unsent = total + len(letters), unsent + len(failed)
        log.info("resent", letters=total - unsent, unsent=unsent)
        return unsent

    if asyncio.run(send()):
        raise typer.Exit(Status.SOME_REFUSED)
