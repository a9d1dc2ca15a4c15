"""JSON arrays and indented JSON, one record at a time, so that a bad one costs only itself."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from lexicons.tables.lines import MAX_ROW_CHARACTERS, RawRecord, RowFault, check
from pipeline.comments import decode_json
from pipeline.errors import BadRecord

_TOKEN = re.compile(r'[^][{}",\\\n]+|.', re.DOTALL)
_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}

CUT_SHORT = RowFault("not_json", "the JSON that starts here never ends; is the file cut short?")


class Token(NamedTuple):
    text: str
    line: int
    mark: str  # the text, unless it is inside a string

    @property
    def nesting(self) -> int:
        return _NESTING.get(self.mark, 0)


class BoundedText:
    """Text put together from parts. It stops growing once it is too long to be a record."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size > MAX_ROW_CHARACTERS

    def add(self, part: str) -> None:
        if not self.is_full:
            self.parts.append(part)
            self._size += len(part)

    def __str__(self) -> str:
        return "".join(self.parts)


def parse(line: int, text: str) -> RawRecord:
    try:
        return RawRecord(line, decode_json(check(text)))
    except (BadRecord, RowFault) as fault:
        # The parser counts lines from the record's start, which would read as a second line number.
        detail = fault.detail.replace(" at line 1 column", " at column")
        hint = "; write null for NaN or Infinity" if re.search(r":\s*-?(NaN|Infinity)", text) else ""
        hint = hint or ("; is it cut short?" if "EOF while parsing" in detail else "")
        return RawRecord(line, RowFault(fault.reason, detail + hint))


def tokens_of(chunks: Iterable[str], line: int) -> Iterator[Token]:
    """`line` is the first line's number. A string that is left open ends with its line."""
    in_string = escaped = False
    for text in (match[0] for chunk in chunks for match in _TOKEN.finditer(chunk)):
        line += text == "\n"
        yield Token(text, line, "" if in_string else text)
        if in_string:
            in_string = (escaped or text != '"') and text != "\n"
            escaped = not escaped and text == "\\"
        else:
            in_string, escaped = text == '"', False


def read_values(
    tokens: Iterator[Token], read_object: Callable[[Iterator[Token], int], Iterator[RawRecord]] | None = None
) -> Iterator[RawRecord]:
    """The elements of each top-level array, and what `read_object` makes of each top-level object."""
    value = BoundedText()
    depth = start = line = 0
    in_array = False
    for token in tokens:
        text, line, mark = token
        if mark == "{" and read_object and not (in_array or value.parts):
            yield from read_object(chain([token], tokens), line)
            continue
        if depth == 0 and (mark in (",", "]") or (mark == "[" and not in_array)):
            in_array = in_array if mark == "," else mark == "["
            is_over = True
        elif value.parts or not text.isspace():
            start = start if value.parts else line
            value.add(text)
            depth = max(0, depth + token.nesting)
            is_over = mark == "}" and depth == 0
        else:
            continue
        if is_over and value.parts:
            yield parse(start, str(value))
            value = BoundedText()
    if value.parts or in_array:
        yield RawRecord(start if value.parts else line, CUT_SHORT)
