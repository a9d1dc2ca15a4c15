"""Bilibili's danmaku files: <i><d p="…">text</d>…</i>."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from xml.parsers import expat

from decloak.files.arrays import BoundedText
from lexicons.tables.lines import RawRecord, RowFault, check

# What `p` holds, in its order.
COLUMNS = ("seconds", "mode", "font_size", "color", "sent_at", "pool", "sender", "id", "weight")

# Real files hold control characters, which XML forbids, and one would end the parse.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FORBIDDEN_REFERENCE = re.compile("&#([0-8]|1[124-9]|2[0-9]|3[01]|x0?[0-8bcef]|x1[0-9a-f]);", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"&(?!(amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);|#?\w{0,8}\Z)")
_UNDECODED = re.compile("[\ud800-\udfff]")
_UNDECODED_MARK = "\U0010fffe"  # a noncharacter, which carries a bad byte through the parser to its comment


class _Collector:
    def __init__(self, field: str, first_line: int) -> None:
        self.found: list[RawRecord] = []
        self.has_root = False
        self.parser = expat.ParserCreate()
        self.parser.StartDoctypeDeclHandler = self._refuse  # so no entity is ever declared
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self._field = field
        self._lines_above = first_line - 1
        self._text: BoundedText | None = None
        self._starts_at = first_line
        self._fields: dict[str, str] = {}

    @property
    def line(self) -> int:
        return self._lines_above + self.parser.CurrentLineNumber

    def _refuse(self, *_: object) -> None:
        raise RowFault("not_danmaku", "this XML is not a Bilibili danmaku file; export the comments as CSV")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self.has_root and name != "i":
            self._refuse()
        self.has_root = True
        if name == "d":
            packed = attributes.pop("p", "")
            self._fields = attributes | dict(zip(COLUMNS, packed.split(",") if packed else (), strict=False))
            self._text, self._starts_at = BoundedText(), self.line

    def _characters(self, text: str) -> None:
        if self._text is not None:
            self._text.add(text)

    def _end(self, name: str) -> None:
        if name != "d" or self._text is None:
            return
        try:
            text = check(str(self._text).replace(_UNDECODED_MARK, "\udc80"))
            self.found.append(RawRecord(self._starts_at, self._fields | {self._field: text}))
        except RowFault as fault:
            self.found.append(RawRecord(self._starts_at, fault))
        self._text = None


def read_danmaku(chunks: Iterable[str], line: int, field: str) -> Iterator[RawRecord]:
    """Each comment, with its text under `field`. `line` is the first line's number."""
    collector = _Collector(field, line)
    for chunk in chain(chunks, [""]):
        try:
            collector.parser.Parse(_mended(chunk), not chunk)
        except expat.ExpatError as error:
            fault = RowFault(
                "not_xml", f"not valid XML ({expat.ErrorString(error.code)}); the rest was not read"
            )
            if not collector.has_root:
                raise fault from None
            yield from [*collector.found, RawRecord(collector.line, fault)]
            return
        yield from collector.found
        collector.found.clear()


def _mended(chunk: str) -> str:
    chunk = _FORBIDDEN_REFERENCE.sub(" ", _FORBIDDEN.sub(" ", chunk))
    return _BARE_AMPERSAND.sub("&amp;", _UNDECODED.sub(_UNDECODED_MARK, chunk))
