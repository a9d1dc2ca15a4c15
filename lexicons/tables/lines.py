"""Numbered lines of bounded length, which a reader can look at and put back."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self, TextIO

MAX_ROW_CHARACTERS = 4_000_000

_UNDECODED = re.compile("[\udc80-\udcff]")  # what errors="surrogateescape" leaves of a bad byte


class RowFault(ValueError):
    """A row, or a whole file, that cannot be read. `reason` is a stable code; `detail` says what to do."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail


class Line(NamedTuple):
    number: int
    text: str


class RawRecord(NamedTuple):
    """A record as a format's reader found it, and the line where it starts."""

    line: int
    value: object  # a RowFault if it could not be read


def check(text: str) -> str:
    """`text` itself, if it is fit to be a record."""
    if len(text) > MAX_ROW_CHARACTERS:
        raise RowFault("too_large", f"the row is longer than {MAX_ROW_CHARACTERS:,} characters")
    if _UNDECODED.search(text):
        raise RowFault(
            "bad_encoding",
            "the bytes are not text in this encoding; name the file's own with --encoding "
            "(gb18030 for a Chinese spreadsheet, utf-16 for 'Unicode text', cp1252 for a Western one)",
        )
    return text


class Lines:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._waiting: deque[Line] = deque()
        self._number = 0
        self._cut = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Line:
        """A line with its newline. One past the limit comes cut short, and `check` refuses it."""
        if self._waiting:
            return self._waiting.popleft()
        while self._cut:
            self._read()
        if not (text := self._read()):
            raise StopIteration
        self._number += 1
        # Files joined with `cat` have byte-order marks inside too.
        return Line(self._number, text.removeprefix("\ufeff"))

    def _read(self) -> str:
        text = self._stream.readline(MAX_ROW_CHARACTERS + 2)  # still too long without a byte-order mark
        self._cut = len(text) == MAX_ROW_CHARACTERS + 2 and not text.endswith("\n")
        return text

    def put_back(self, lines: Sequence[Line]) -> None:
        self._waiting.extendleft(reversed(lines))

    def peek(self) -> Line | None:
        """The next line that is not blank."""
        line = next((line for line in self if line.text.strip()), None)
        self.put_back([line] if line else [])
        return line

    def chunks(self) -> Iterator[str]:
        """All the rest, however long its lines are."""
        while self._waiting:
            yield self._waiting.popleft().text
        yield from iter(self._read, "")
