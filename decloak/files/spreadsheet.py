"""Records as CSV that Excel opens with Chinese intact and no cell run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import IO

from pydantic_core import to_json

from pipeline.records import HARMS, LABELS, OPEN, Span, Unveiled, Verdict

# Programs read these by position, so a new column goes at the end.
_UNVEILED = ("id", "text", "unveiled", "spans", "language", "unassessed")
_VERDICT = (*_UNVEILED, "label", *LABELS, "domain", "action", "rule", "meta", *HARMS)
_RUNS = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NEGATIVE = re.compile(r"-(0|[1-9][0-9]{0,14})(\.[0-9]{1,6})?")


class CsvWriter:
    """The `carried` fields of `meta` get a column each. If `resumed`, the stream has its header already."""

    def __init__(
        self, stream: IO[bytes], kind: type[Unveiled], carried: Sequence[str] = (), *, resumed: bool = False
    ) -> None:
        self._stream = stream
        self._columns: Sequence[str] = _VERDICT if issubclass(kind, Verdict) else (*_UNVEILED, "meta")
        self._carried = carried
        if resumed:  # an earlier release may have begun the file with fewer columns
            self._columns = self._columns[: stream.readline().count(b",") + 1]
        else:
            write_header(stream, _with_carried(self._columns, carried))

    def write(self, records: Sequence[Unveiled]) -> None:
        write_rows(self._stream, map(self._row, records))

    def _row(self, record: Unveiled) -> list[object]:
        cells = _cells(record)
        carried = (_as_number(record.meta.get(name, "")) for name in self._carried)
        return [*(cells[name] for name in self._columns), *carried]


def _with_carried(columns: Sequence[str], carried: Sequence[str]) -> list[str]:
    """A user's own `label` returns as `meta.label`."""
    header = list(columns)
    ours, taken = set(columns), {*columns, *carried}
    for name in carried:
        heading = name
        while heading.casefold() in ours or (heading != name and heading in taken):
            heading = f"meta.{heading}"
        taken.add(heading)
        header.append(heading)
    return header


def _as_number(cell: object) -> object:
    """So that a score of -3 is not guarded as a formula, and can still be summed."""
    return Decimal(cell) if isinstance(cell, str) and _NEGATIVE.fullmatch(cell) else cell


def write_header(stream: IO[bytes], columns: Sequence[str]) -> None:
    stream.write("\ufeff".encode())  # without it, Excel assumes the system's code page
    write_rows(stream, [columns])


def write_rows(stream: IO[bytes], rows: Iterable[Iterable[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    stream.write(text.getvalue().encode())
    stream.flush()


def _cells(record: Unveiled) -> dict[str, object]:
    cells = record.to_dict()
    return cells | {
        **(cells.get("scores") or dict.fromkeys(LABELS)),
        **dict.fromkeys(HARMS),
        **(cells.get("harms") or {}),
        "spans": "; ".join(map(_span, record.spans)),
        "meta": to_json(record.meta).decode() if record.meta else "",
    }


def _span(span: Span) -> str:
    if span.cloak == OPEN:
        return f"{span.surface} ({span.category})"
    return f"{span.surface} → {span.word} ({span.category}, {span.cloak})"


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _RUNS.match(cell) else cell
