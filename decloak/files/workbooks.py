"""Excel workbooks (.xlsx), a row at a time. Cells become the text that a CSV export would hold."""

import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from datetime import datetime, time
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import structlog

from decloak.files import headers
from lexicons.tables.columns import Columns
from lexicons.tables.lines import RawRecord, RowFault, check

log = structlog.get_logger()

MAX_UNPACKED_BYTES = 1_000_000_000


class SheetRow(NamedTuple):
    number: int
    cells: list[str]


def read_workbook(
    stream: IO[bytes], needed: Sequence[str], on_header: Callable[[Sequence[Columns]], None]
) -> Iterator[RawRecord]:
    """The rows of every sheet whose header names the `needed` columns."""
    with ExitStack() as stack:
        if not stream.seekable():  # an archive's index is at its end
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        tables = _tables(stack.enter_context(closing(_open(stream))), needed)
        on_header([columns for columns, _ in tables])
        for columns, rows in tables:
            yield from (_record(row, columns) for row in rows if columns.is_data(row.cells))


def _open(stream: IO[bytes]) -> Any:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(stream) as archive, warnings.catch_warnings(action="ignore"):  # of styles
            if sum(each.file_size for each in archive.infolist()) <= MAX_UNPACKED_BYTES:
                return load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    except Exception:  # openpyxl lets the errors of its zip and XML parsers through, of many kinds
        raise RowFault(
            "not_workbook",
            "this is not an .xlsx workbook, or it is damaged or has a password; save it as CSV, or unpack it",
        ) from None
    raise RowFault("too_large", f"a workbook unpacks to at most {MAX_UNPACKED_BYTES:,} bytes; save it as CSV")


def _tables(workbook: Any, needed: Sequence[str]) -> list[tuple[Columns, Iterator[SheetRow]]]:
    tables: list[tuple[Columns, Iterator[SheetRow]]] = []
    others = {}
    for sheet in workbook.worksheets:
        rows = _filled_rows(sheet)
        top = list(islice(rows, headers.MAX_TITLE_LINES + 2))
        if (at := _header_position(top, needed)) is not None:
            columns = headers.columns_of([cell.strip() for cell in top[at].cells], needed)
            tables.append((columns, chain(top[at + 1 :], rows)))
        elif top:
            others[sheet.title] = ",".join(top[0].cells)
    if others and not tables:
        raise headers.no_header(needed, next(iter(others.values())))
    for title in others:
        log.warning(f"the sheet {title!r} was not read: no header in it names {needed[0]!r}")
    return tables


def _header_position(top: Sequence[SheetRow], needed: Sequence[str]) -> int | None:
    """A lone "Comment" or "评论" is a title if a wider header follows it."""
    possible = [at for at, row in enumerate(top) if headers.names_all(map(str.strip, row.cells), needed)]
    if not possible:
        return None
    nearest = [at for at in possible if at <= possible[0] + 1]
    return next((at for at in nearest if sum(map(bool, top[at].cells)) > 1), possible[0])


def _filled_rows(sheet: Any) -> Iterator[SheetRow]:
    sheet.reset_dimensions()  # many programs state a wrong size, and rows past it would be lost
    number = 0
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = list(map(_text, values))
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield SheetRow(number, cells)
    except Exception:  # as when it is opened
        raise RowFault("not_workbook", f"the sheet {sheet.title!r} is damaged after row {number}") from None


def _text(value: object) -> str:
    if isinstance(value, str):
        return _unescaped(value) if "_x" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


def _unescaped(text: str) -> str:
    """A carriage return is stored as _x000D_, and by some programs an emoji as two such halves."""
    from openpyxl.utils.escape import unescape

    return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _record(row: SheetRow, columns: Columns) -> RawRecord:
    try:
        check("".join(row.cells))
    except RowFault as fault:
        return RawRecord(row.number, fault)
    width = len(columns.names)
    beyond = {f"column {at}": cell for at, cell in enumerate(row.cells[width:], width + 1) if cell}
    return RawRecord(row.number, beyond | columns.fields(row.cells + [""] * (width - len(row.cells))))
