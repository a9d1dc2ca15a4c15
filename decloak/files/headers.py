"""Finding the header of a table of comments."""

from collections.abc import Iterable, Sequence
from itertools import islice

from decloak.files.columns import comment_columns
from lexicons.tables.columns import Columns
from lexicons.tables.delimited import Header, possible_headers
from lexicons.tables.lines import Line, Lines, RowFault, check

SEPARATORS = ",\t;|，"
MAX_TITLE_LINES = 20


def names_all(headings: Iterable[str], needed: Sequence[str]) -> bool:
    return len(comment_columns(headings, needed)) == len(needed)


def columns_of(headings: Sequence[str], needed: Sequence[str]) -> Columns:
    return Columns(headings, unique=comment_columns(headings, needed))


def announces_table(line: str, needed: Sequence[str]) -> bool:
    """For a file that may be plain text, where "like, comment, share" is a comment and not a header."""
    header = _parse_header(line, needed)
    if header is None:
        return False
    by_own_names = {name.casefold() for name in needed} <= {each.casefold() for each in header.headings}
    return by_own_names or (len(header.headings) > 1 and not header.spaced and header.separator != "，")


def find_header(lines: Lines, needed: Sequence[str]) -> Header:
    """Whatever stands above the header is a title."""
    seen: list[Line] = []
    title = None
    for line in islice((line for line in lines if line.text.strip()), MAX_TITLE_LINES + 1):
        header = _parse_header(check(line.text), needed)
        if header and header.width > 1:
            return header
        if title:  # a lone "Comment" or "评论" is a title only if a wider header follows it
            lines.put_back([line])
            return title
        title = header
        seen.append(line)
    if title:
        return title
    raise no_header(needed, seen[0].text)


def no_header(needed: Sequence[str], start: str) -> RowFault:
    return RowFault(
        "no_header",
        f"no header names {' and '.join(map(repr, needed))}; the file starts {start.strip()[:80]!r}. "
        "Add a header row, or name the column (--text-field for the text)",
    )


def _parse_header(line: str, needed: Sequence[str]) -> Header | None:
    return next(
        (each for each in possible_headers(line, SEPARATORS) if names_all(each.headings, needed)), None
    )
