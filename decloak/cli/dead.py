"""`decloak dead list` and `decloak dead resend`."""

import asyncio
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import orjson
import structlog
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from agents.settings import CONNECTION
from decloak.cli.options import takes
from decloak.cli.ranges import Offsets, Since, Until, select
from decloak.cli.status import Status, complain
from decloak.files.writers import open_output
from decloak.output.terminal import printable
from decloak.settings import Settings

if TYPE_CHECKING:
    from agents.dead_letters import DeadLetter

log = structlog.get_logger()

SHOWN = 120

Reasons = Annotated[list[str] | None, typer.Option(metavar="CODE", help="Only this reason; repeatable.")]
StageNames = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this stage; repeatable.")]
Ids = Annotated[list[str] | None, typer.Option("--id", metavar="ID", help="Only this comment; repeatable.")]


@takes(*CONNECTION, "output")
def list_letters(
    settings: Settings,
    reason: Reasons = None,
    stage: StageNames = None,
    ids: Ids = None,
    since: Since = None,
    until: Until = None,
    offsets: Offsets = None,
) -> None:
    """Show the records that a stage refused, and why."""
    from agents.dead_letters import read_dead_letters

    batches = read_dead_letters(settings, select(since, until, offsets), reason=reason, stage=stage, id=ids)

    async def show() -> None:
        count = 0
        with open_output(settings.output) as stream:
            async for letters in batches:
                if not stream.isatty():
                    stream.writelines(orjson.dumps(letter.to_dict()) + b"\n" for letter in letters)
                elif letters:
                    Console().print(_table(letters, header=not count))
                count += len(letters)
        if sys.stderr.isatty():
            complain(f"{count:,} dead letters")

    asyncio.run(show())


def _table(letters: Sequence["DeadLetter"], header: bool) -> Table:
    table = Table(box=None, pad_edge=False, expand=True, show_header=header)
    shares = {"id": 2, "stage": 1, "reason": 2, "detail": 4, "value": 4}
    for name, share in shares.items():
        table.add_column(name, ratio=share, overflow="fold")
    for letter in letters:
        fields = letter.to_dict()
        table.add_row(*(Text(printable(str(fields[name])[:SHOWN])) for name in shares))
    return table


@takes(*CONNECTION, "input_topic")
def resend(
    settings: Settings,
    reason: Reasons = None,
    stage: StageNames = None,
    ids: Ids = None,
    since: Since = None,
    until: Until = None,
    offsets: Offsets = None,
) -> None:
    """Send dead letters back to the stage that refused them, under the same ids."""
    from agents import dead_letters
    from agents.outbox import open_outbox

    selection = select(since, until, offsets)

    async def send() -> int:
        total = unsent = 0
        async with open_outbox(settings) as outbox:
            batches = dead_letters.read_dead_letters(settings, selection, reason=reason, stage=stage, id=ids)
            async for letters in batches:
                failed = await dead_letters.resend(settings, outbox, letters)
                for letter, fault in failed:
                    complain(f"{letter.id[:SHOWN]} was not sent: {fault}")
                total, unsent = total + len(letters), unsent + len(failed)
        log.info("resent", letters=total - unsent, unsent=unsent)
        return unsent

    if asyncio.run(send()):
        raise typer.Exit(Status.SOME_REFUSED)
