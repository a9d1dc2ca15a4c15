"""CSV and its relatives."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lexicons.tables.columns import Columns
from lexicons.tables.lines import MAX_ROW_CHARACTERS, Line, Lines, RawRecord, RowFault, check

SEPARATORS = ",\t;|，；、"

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


class Header(NamedTuple):
    headings: list[str]
    separator: str
    spaced: bool  # typed as "id, text", so a space after a separator is not part of the cell

    @property
    def width(self) -> int:
        return sum(map(bool, self.headings))


def possible_headers(line: str, separators: str = SEPARATORS) -> Iterator[Header]:
    """`line` as a header under each separator, its commonest first."""
    for separator in sorted(separators, key=line.count, reverse=True):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            yield Header([cell.strip() for cell in cells], separator, f"{separator} " in line)


def read_table(
    lines: Lines, header: Header, columns: Columns, *, one_line: bool = False
) -> Iterator[RawRecord]:
    """The rows below the header. With `one_line`, a quoted cell may not run on to the next line."""
    while first := lines.peek():
        try:
            cells = _next_cells(lines, header, one_line)
            if columns.is_data(cells):
                yield RawRecord(first.number, _fields(cells, header, columns))
        except RowFault as fault:
            yield RawRecord(first.number, fault)


def _next_cells(lines: Lines, header: Header, one_line: bool) -> list[str]:
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.text
            if one_line:
                return

    reader = csv.reader(feed(), delimiter=header.separator, skipinitialspace=header.spaced, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        lines.put_back(taken[1:])  # a stray quote must not swallow the rows below it
        if header.separator == "\t" or len(header.headings) == 1:  # these are often written without quoting
            return check(taken[0].text).removesuffix("\n").split(header.separator)
        check(taken[0].text)
        raise RowFault(
            "bad_quotes", 'a quoted cell does not end properly; write " inside one as ""'
        ) from None
    check("".join(line.text for line in taken))
    return cells


def _fields(cells: list[str], header: Header, columns: Columns) -> dict[str, str]:
    width = len(columns.names)
    if width == 1:
        return {columns.names[0]: header.separator.join(cells)}
    if any(cell.strip() for cell in cells[width:]):
        raise RowFault(
            "too_many_cells",
            f"{len(cells)} cells under {width} columns; quote any text that holds {header.separator!r}",
        )
    return columns.fields(cells)
