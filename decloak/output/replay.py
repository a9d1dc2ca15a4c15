"""A replay's progress, and its comparison with earlier verdicts."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import orjson
import structlog
from rich import progress as bars
from rich.console import Console
from rich.markup import escape
from rich.table import Table
from rich.text import Text

from decloak.output.terminal import MAX_SHOWN, printable

if TYPE_CHECKING:
    from agents.replay.checkpoint import Progress
    from agents.replay.compare import Comparison, Judgement

log = structlog.get_logger()

LOG_SECONDS = 5


@contextmanager
def showing_progress(progress: "Progress") -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and otherwise a log line every few seconds."""
    columns = *bars.Progress.get_default_columns(), bars.MofNCompleteColumn()
    bar = bars.Progress(
        *columns,
        console=Console(stderr=True),
        disable=not sys.stderr.isatty(),
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task("replay", total=progress.total, completed=progress.done)
    began, done_before, log_at = time.monotonic(), progress.done, 0.0

    def show() -> None:
        nonlocal log_at
        now, done = time.monotonic(), progress.done
        bar.update(task, completed=done)
        if bar.disable and now >= log_at and done > done_before:
            seconds_left = round((progress.total - done) * (now - began) / (done - done_before))
            log.info("progress", done=done, total=progress.total, seconds_left=seconds_left)
            log_at = now + LOG_SECONDS

    with bar:
        yield show


def show_comparison(comparison: "Comparison") -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(orjson.dumps({"schema": 1, **comparison.model_dump()}) + b"\n")
        return
    console = Console()
    console.print(
        f"{comparison.changed:,} of {comparison.compared:,} verdicts would change, "
        f"{comparison.unveiled_changed:,} of them in their restored text. "
        f"{comparison.no_earlier_verdict:,} comments had no earlier verdict."
    )
    for name, pairs in comparison.versions.items():
        for before, after in pairs:
            console.print(Text(printable(f"{name}: {before or 'none'} → {after or 'none'}"), "dim"))
    for title, counts in ("label", comparison.labels), ("action", comparison.actions):
        values = sorted({*counts, *(new for row in counts.values() for new in row)})
        table = Table(f"earlier {title}", *(escape(printable(f"now {value}")) for value in values))
        for old in values:
            table.add_row(Text(printable(old)), *(f"{counts.get(old, {}).get(new, 0):,}" for new in values))
        console.print(table)
    if comparison.examples:
        table = Table("id", "comment", "earlier", "now")
        for each in comparison.examples:
            cells = each.id, each.text, _describe(each.before, each.text), _describe(each.after, each.text)
            table.add_row(*(Text(printable(cell[:MAX_SHOWN])) for cell in cells))
        console.print(table)
    if comparison.changed:
        right = Counter(comparison.right)
        console.print(
            f"Moderators sided with the earlier verdict on {right['before']:,}, "
            f"with the new one on {right['after']:,}, and with neither on {right['neither']:,}. "
            f"Not decided: {right['undecided']:,}."
        )


def _describe(judgement: "Judgement", text: str) -> str:
    restored = "" if judgement.unveiled == text else f": {judgement.unveiled}"
    return f"{judgement.label}, {judgement.action}{restored}"
