"""Repeat offenders and pile-ons, as tables or as the records of `.alerts`."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from decloak.files.spreadsheet import write_header, write_rows
from decloak.files.writers import open_output, output_format
from decloak.output.terminal import printable
from decloak.review.records import PileOn, RepeatOffender
from decloak.settings import OutputSettings

COLUMNS = ("kind", "author", "strikes", "thread", "comments", "abusive", "usual_rate", "first_at", "last_at")


def write_alerts(
    settings: OutputSettings, offenders: Sequence[RepeatOffender], pile_ons: Sequence[PileOn]
) -> None:
    form, records = output_format(settings), [*offenders, *pile_ons]
    with open_output(settings.output) as stream:
        if form == "jsonl":
            stream.writelines(record.to_json() + b"\n" for record in records)
        elif form == "csv":
            write_header(stream, COLUMNS)
            write_rows(stream, ([_cell(record.to_dict(), name) for name in COLUMNS] for record in records))
        else:
            text = io.TextIOWrapper(stream, encoding="utf-8") if settings.output else None
            Console(file=text).print(*_tables(offenders, pile_ons))
            if text:
                text.detach()


def _cell(fields: dict[str, Any], name: str) -> object:
    return _time(fields[name]) if name.endswith("_at") else fields.get(name, "")


def _time(ms: int) -> str:
    return f"{datetime.fromtimestamp(ms / 1000, UTC):%F %H:%M}"


def _tables(offenders: Sequence[RepeatOffender], pile_ons: Sequence[PileOn]) -> list[Table]:
    times = "first (UTC)", "last (UTC)"
    authors = Table("author", "strikes", *times, title="Repeat offenders")
    for offender in offenders:
        cells = f"{offender.strikes:,}", _time(offender.first_at), _time(offender.last_at)
        authors.add_row(Text(printable(offender.author)), *cells)
    threads = Table("thread", "comments", "abusive", "usually", *times, title="Pile-ons")
    for each in pile_ons:
        figures = f"{each.comments:,}", f"{each.abusive / each.comments:.0%}", f"{each.usual_rate:.1%}"
        threads.add_row(Text(printable(each.thread)), *figures, _time(each.first_at), _time(each.last_at))
    return [table for table in (authors, threads) if table.row_count]
