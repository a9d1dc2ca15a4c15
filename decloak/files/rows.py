"""Rows out of JSON, a table, a workbook, danmaku or plain text, streamed."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import structlog

from decloak.files import arrays, danmaku, headers
from decloak.files.columns import comment_columns
from decloak.files.formats import Format, format_by_name, format_by_start
from decloak.files.workbooks import read_workbook
from decloak.files.wrappers import is_comment, read_json
from lexicons.tables.columns import Columns
from lexicons.tables.delimited import read_table
from lexicons.tables.lines import Line, Lines, RawRecord, RowFault, check
from pipeline.errors import BadRecord, DecloakError

log = structlog.get_logger()

OnHeader = Callable[[Sequence[str]], None]


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # the line in plain text and JSON Lines; in a table or an array, the count of records
    line: int
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class BadRow:
    number: int
    line: int
    fault: BadRecord

    def __str__(self) -> str:
        place = f"line {self.line}" + (f" (row {self.number})" if self.number != self.line else "")
        return f"{place}: {self.fault.detail}"


def open_input(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise DecloakError(f"{path}: cannot be read: {error.strerror}") from None


def read_rows(
    source: Path | IO[bytes],
    needed: Sequence[str] = ("text",),
    optional: Sequence[str] = (),
    *,
    encoding: str = "utf-8",
    form: Format = "auto",
    on_header: OnHeader | None = None,
) -> Iterator[Row | BadRow]:
    """Every row in order, with the `needed` and `optional` columns under exactly those names.

    A table's header must name all of `needed`; a single row may still lack one. `on_header` hears of the
    columns before the first row. A line of plain text fills the first of `needed`. A file that cannot be read
    at all raises DecloakError.
    """
    if isinstance(source, Path):
        with open_input(source) as stream:
            yield from read_rows(stream, needed, optional, encoding=encoding, form=form, on_header=on_header)
        return
    name = source.name if isinstance(getattr(source, "name", None), str) else "<stdin>"
    told = format_by_name(name) if form == "auto" else form
    wanted = [*needed, *optional]

    def announce(tables: Sequence[Columns]) -> None:
        if on_header:
            names = (name for table in tables for name in _renamed(dict.fromkeys(table.headed), wanted))
            on_header(list(dict.fromkeys(names)))

    text = io.TextIOWrapper(source, encoding=encoding, errors="surrogateescape")
    try:
        lines = Lines(text)
        if told == "xlsx":
            yield from _rows(read_workbook(source, needed, announce), told, wanted)
        elif first := lines.peek():
            form = format_by_start(first, told, needed)
            records = _raw_records(lines, first.number, form, needed, announce)
            if (told, form) == ("auto", "text"):
                records = _warning_of_a_header(records, needed)
            yield from _rows(records, form, wanted)
    except RowFault as fault:
        raise DecloakError(f"{name}: {fault.detail}") from None
    except UnicodeError:
        raise DecloakError(f"{name}: the bytes are not {encoding} text; check --encoding") from None
    finally:
        if not source.closed:
            text.detach()


def _raw_records(
    lines: Lines,
    start: int,
    form: Format,
    needed: Sequence[str],
    announce: Callable[[Sequence[Columns]], None],
) -> Iterator[RawRecord]:
    filled = (line for line in lines if line.text.strip())
    if form == "json":
        return read_json(lines.chunks(), start, needed[0])
    if form == "jsonl":
        return (arrays.parse(*line) for line in filled)
    if form == "text":
        return (_plain(line, needed[0]) for line in filled)
    if form == "xml":
        announce([Columns(danmaku.COLUMNS)])
        return danmaku.read_danmaku(lines.chunks(), start, needed[0])
    header = headers.find_header(lines, needed)
    columns = headers.columns_of(header.headings, needed)
    announce([columns])
    return read_table(lines, header, columns)


def _plain(line: Line, column: str) -> RawRecord:
    try:
        return RawRecord(line.number, {column: check(line.text).removesuffix("\n")})
    except RowFault as fault:
        return RawRecord(line.number, fault)


def _warning_of_a_header(records: Iterator[RawRecord], needed: Sequence[str]) -> Iterator[RawRecord]:
    """A table under a title is taken for plain text, since only its first line was looked at."""
    for record in islice(records, headers.MAX_TITLE_LINES + 1):
        if isinstance(record.value, dict) and headers.announces_table(record.value[needed[0]], needed):
            log.warning(
                f"line {record.line} looks like a table's header, but each line is read as one comment; "
                "add --input-format csv"
            )
        yield record
    yield from records


def _warn_of_nested_comments(fields: dict[str, Any], field: str) -> None:
    for key, value in fields.items():
        if isinstance(value, list) and any(is_comment(each, field) for each in value):
            log.warning(f"the first record holds further comments under {key[:40]!r}, which are not judged")


def _renamed(fields: dict[str, Any], wanted: Sequence[str]) -> dict[str, Any]:
    names = comment_columns(fields, wanted)
    return {names.get(key) or key: cell for key, cell in fields.items()}


def _rows(records: Iterator[RawRecord], form: Format, wanted: Sequence[str]) -> Iterator[Row | BadRow]:
    for count, (line, value) in enumerate(records, 1):
        number = line if form in ("jsonl", "text") else count
        if isinstance(value, dict):
            if count == 1:
                _warn_of_nested_comments(value, wanted[0])
            yield Row(number, line, _renamed(value, wanted))
        elif not isinstance(value, RowFault):
            yield BadRow(number, line, BadRecord("not_object", "the record is not a JSON object"))
        elif value.reason == "bad_encoding" and count == 1:
            raise value  # the whole file is in another encoding, and some rows would be misread in silence
        else:
            yield BadRow(number, line, BadRecord(value.reason, value.detail))
