"""CSV and its relatives."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

from decloak.files.columns import find_columns
from decloak.files.lines import MAX_ROW_CHARACTERS, Line, Lines, RawRecord, check
from pipeline.errors import BadRecord

SEPARATORS = ",\t;|，"
MAX_TITLE_LINES = 20

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


@dataclass(frozen=True, slots=True)
class Header:
    columns: list[str]
    separator: str
    spaced: bool  # typed as "id, text", so a space after a separator is not part of the cell


def parse_header(line: str, needed: Sequence[str]) -> Header | None:
    """`line` as a header, if it names every needed column."""
    for separator in sorted(SEPARATORS, key=line.count, reverse=True):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = [cell.strip() for cell in cells]
            if len(find_columns(columns, needed)) == len(needed):
                return Header(columns, separator, f"{separator} " in line)
    return None


def announces_table(line: str, needed: Sequence[str]) -> bool:
    """For a file that may be plain text, where "like, comment, share" is a comment and not a header."""
    header = parse_header(line, needed)
    if header is None:
        return False
    by_own_names = {name.casefold() for name in needed} <= {column.casefold() for column in header.columns}
    return by_own_names or (len(header.columns) > 1 and not header.spaced and header.separator != "，")


def read_table(lines: Lines, needed: Sequence[str]) -> Iterator[RawRecord]:
    header = _find_header(lines, needed)
    names = _distinct(header.columns, needed)
    while first := lines.peek():
        try:
            cells = _next_cells(lines, header)
            trimmed = [cell.strip() for cell in cells]
            if any(trimmed) and trimmed != header.columns:  # joined files repeat their header
                yield RawRecord(first.number, _fields(names, cells, header))
        except BadRecord as fault:
            yield RawRecord(first.number, fault)


def _find_header(lines: Lines, needed: Sequence[str]) -> Header:
    """Whatever stands above the header is a title."""
    seen: list[Line] = []
    title = None
    for line in islice((line for line in lines if line.text.strip()), MAX_TITLE_LINES + 1):
        header = parse_header(check(line.text), needed)
        if title:
            # A lone "Comment" or "评论" is a title too, if a wider header follows it.
            if header and sum(map(bool, header.columns)) > 1:
                return header
            lines.put_back([line])
            return title
        if header and sum(map(bool, header.columns)) > 1:
            return header
        title = header
        seen.append(line)
    if title:
        return title
    raise BadRecord(
        "no_header",
        f"no header names {' and '.join(map(repr, needed))}; the file starts {seen[0].text.strip()[:80]!r}. "
        "Add a header row, or name the column (--text-field for the text)",
    )


def _distinct(columns: Sequence[str], needed: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, column in enumerate(columns, 1):
        if column in names and column in find_columns(columns, needed):
            raise BadRecord("two_columns", f"two columns are named {column!r}; rename one")
        names[column if column and column not in names else f"{column or 'column'} {position}"] = None
    return list(names)


def _next_cells(lines: Lines, header: Header) -> list[str]:
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line.text

    reader = csv.reader(feed(), delimiter=header.separator, skipinitialspace=header.spaced, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        lines.put_back(taken[1:])  # a stray quote must not swallow the rows below it
        if header.separator == "\t" or len(header.columns) == 1:  # these are often written without quoting
            return check(taken[0].text).removesuffix("\n").split(header.separator)
        check(taken[0].text)
        raise BadRecord(
            "bad_quotes", 'a quoted cell does not end properly; write " inside one as ""'
        ) from None
    check("".join(line.text for line in taken))
    return cells


def _fields(names: Sequence[str], cells: list[str], header: Header) -> dict[str, str]:
    if len(names) == 1:
        return {names[0]: header.separator.join(cells)}
    if any(cell.strip() for cell in cells[len(names) :]):
        raise BadRecord(
            "too_many_cells",
            f"{len(cells)} cells under {len(names)} columns; quote any text that holds {header.separator!r}",
        )
    row = zip_longest(names, header.columns, cells[: len(names)])
    return {name: cell for name, column, cell in row if cell or (column and cell is not None)}
