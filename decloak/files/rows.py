"""Rows out of JSON Lines, a JSON array, a table or plain text, streamed in flat memory."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal

import structlog

from decloak.files import arrays, headers
from decloak.files.columns import comment_columns
from lexicons.tables.delimited import read_table
from lexicons.tables.lines import Line, Lines, RawRecord, RowFault, check
from pipeline.errors import BadRecord, DecloakError

log = structlog.get_logger()

Format = Literal["auto", "jsonl", "json", "csv", "tsv", "text"]

_SUFFIXES: dict[str, Format] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
}
_OBJECT = re.compile(r'\s*\{\s*["}]')
_SPREAD_JSON = re.compile(r'\s*(\[\s*([]{"]|$)|\{\s*$)')  # but not a comment that starts with [微笑]
_ARCHIVES = ("PK\x03\x04", "\x1f\udc8b", "PAR1")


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
) -> Iterator[Row | BadRow]:
    """Every row in order, with the `needed` and `optional` columns under exactly those names.

    A table's header must name all of `needed`; a single row may still lack one. A line of plain text fills
    the first. A file that cannot be read at all raises DecloakError.
    """
    if isinstance(source, Path):
        with open_input(source) as stream:
            yield from read_rows(stream, needed, optional, encoding=encoding, form=form)
        return
    name = source.name if isinstance(getattr(source, "name", None), str) else "<stdin>"
    text = io.TextIOWrapper(source, encoding=encoding, errors="surrogateescape")
    try:
        lines = Lines(text)
        if first := lines.peek():
            told = _SUFFIXES.get(Path(name).suffix.lower(), form) if form == "auto" else form
            form = _format(first, told, needed)
            records = _raw_records(lines, form, needed)
            if (told, form) == ("auto", "text"):
                records = _warning_of_a_header(records, needed)
            yield from _rows(records, form, [*needed, *optional])
    except RowFault as fault:
        raise DecloakError(f"{name}: {fault.detail}") from None
    except UnicodeError:
        raise DecloakError(f"{name}: the bytes are not {encoding} text; check --encoding") from None
    finally:
        if not source.closed:
            text.detach()


def _format(first: Line, told: Format, needed: Sequence[str]) -> Format:
    """Decided on the first line alone, because a pipe may be slow to bring the second."""
    if first.text.startswith(_ARCHIVES):
        raise RowFault("not_text", "this is a workbook or an archive; save it as CSV, or unpack it")
    if "\0" in first.text:
        raise RowFault("bad_encoding", "this is not a text file, or it needs --encoding utf-16")
    if told in ("csv", "tsv", "text"):
        return told
    if _SPREAD_JSON.match(first.text):
        return "json"
    if told == "json" and isinstance(arrays.parse(*first).value, RowFault):
        return "json"
    if told != "auto" or _OBJECT.match(first.text):
        return "jsonl"
    return "csv" if headers.announces_table(first.text, needed) else "text"


def _raw_records(lines: Lines, form: Format, needed: Sequence[str]) -> Iterator[RawRecord]:
    filled = (line for line in lines if line.text.strip())
    if form == "json" and (first := lines.peek()):
        values = arrays.read_values(lines.chunks(), first.number)
        return (
            RawRecord(line, {needed[0]: value} if isinstance(value, str) else value) for line, value in values
        )
    if form == "jsonl":
        return (arrays.parse(*line) for line in filled)
    if form == "text":
        return (_plain(line, needed[0]) for line in filled)
    header = headers.find_header(lines, needed)
    return read_table(lines, header, headers.columns_of(header.headings, needed))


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


def _rows(records: Iterator[RawRecord], form: Format, wanted: Sequence[str]) -> Iterator[Row | BadRow]:
    for count, (line, value) in enumerate(records, 1):
        number = line if form in ("jsonl", "text") else count
        if isinstance(value, dict):
            names = comment_columns(value, wanted)
            yield Row(number, line, {names.get(key) or key: cell for key, cell in value.items()})
        elif not isinstance(value, RowFault):
            yield BadRow(number, line, BadRecord("not_object", "the record is not a JSON object"))
        elif value.reason == "bad_encoding" and count == 1:
            raise value  # the whole file is in another encoding, and some rows would be misread in silence
        else:
            yield BadRow(number, line, BadRecord(value.reason, value.detail))
