"""Records as a table on a terminal. Users' text is never read as markup or as an escape sequence."""

import re
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pipeline.records import OPEN, Span, Unveiled, Verdict

MAX_SHOWN = 400

_COLOURS = {
    "normal": "green",
    "offensive": "yellow",
    "hate": "red",
    "allow": "green",
    "review": "yellow",
    "block": "bold red",
}
# Controls, line separators, the marks that reverse the direction of writing, and undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One character for one, so offsets hold."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def highlighted(text: str, spans: Sequence[Span], *, restored: bool = False) -> Text:
    """`text` with its cloaks marked or, if `restored`, with their words in their place."""
    shown = Text()
    done = 0
    for span in spans:
        shown.append(printable(text[done : span.start]))
        if span.cloak == OPEN:
            shown.append(printable(span.surface), "underline" if span.severity else "")
        elif restored:
            shown.append(printable(span.word), "bold cyan")
        else:
            shown.append(printable(span.surface), "bold reverse magenta")
        done = span.end
    shown.append(printable(text[done:]))
    return shown if len(shown) <= MAX_SHOWN else shown[:MAX_SHOWN].append("…", "dim")


class TableWriter:
    """Columns have set widths, so that batches printed one after another read as one table."""

    def __init__(self, console: Console, kind: type[Unveiled]) -> None:
        self._console = console
        self._labelled = issubclass(kind, Verdict)
        self._started = False

    def write(self, records: Sequence[Unveiled]) -> None:
        if not records:
            return
        table = Table(box=None, pad_edge=False, expand=True, show_header=not self._started)
        table.add_column("id", width=8 if self._console.width < 110 else 16, overflow="fold", style="dim")
        table.add_column("comment", ratio=1, overflow="fold")
        table.add_column("restored", ratio=1, overflow="fold")
        if self._labelled:
            table.add_column("label", width=14)
            table.add_column("action", width=8, overflow="fold")
        for record in records:
            rewritten = record.unveiled != record.text
            table.add_row(
                Text(printable(record.id[:MAX_SHOWN])),
                highlighted(record.text, record.spans),
                highlighted(record.text, record.spans, restored=True) if rewritten else "",
                *(_judgement(record) if isinstance(record, Verdict) and self._labelled else ()),
            )
        self._console.print(table)
        self._started = True


def _judgement(verdict: Verdict) -> tuple[Text, Text]:
    label = Text()
    if verdict.label and verdict.scores:
        label.append(verdict.label, _COLOURS[verdict.label])
        label.append(f" {verdict.scores.get(verdict.label, 0):.2f}", "dim")
    for harm, score in (verdict.harms or {}).items():
        if score >= 0.5:
            label.append(f"\n{printable(harm)}", "red").append(f" {score:.2f}", "dim")
    if verdict.unassessed:
        label.append(f"{' ' if label else ''}unassessed: {printable(verdict.unassessed)}", "dim")
    return label, Text(printable(verdict.action), _COLOURS.get(verdict.action, "magenta"))
