"""Records as CSV that Excel opens with Chinese intact and no cell run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import IO

from pydantic_core import to_json

from pipeline.records import LABELS, OPEN, Span, Unveiled, Verdict

_UNVEILED = ("id", "text", "unveiled", "spans", "language", "unassessed")
_VERDICT = ("label", *LABELS, "domain", "action", "rule")
_RUNS = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


class CsvWriter:
    def __init__(self, stream: IO[bytes], kind: type[Unveiled]) -> None:
        self._stream = stream
        self._columns = (*_UNVEILED, *(_VERDICT if issubclass(kind, Verdict) else ()), "meta")
        write_header(stream, self._columns)

    def write(self, records: Sequence[Unveiled]) -> None:
        write_rows(self._stream, ([cells[name] for name in self._columns] for cells in map(_cells, records)))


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
        "spans": "; ".join(map(_span, record.spans)),
        "meta": to_json(record.meta).decode() if record.meta else "",
    }


def _span(span: Span) -> str:
    if span.cloak == OPEN:
        return f"{span.surface} ({span.category})"
    return f"{span.surface} → {span.word} ({span.category}, {span.cloak})"


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _RUNS.match(cell) else cell
