"""Telling a file's format from its name and its first line."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from decloak.files import arrays, headers
from decloak.files.wrappers import wraps_comments
from lexicons.tables.lines import Line, RowFault

Format = Literal["auto", "jsonl", "json", "csv", "tsv", "xlsx", "xml", "text"]

_SUFFIXES: dict[str, Format] = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".xml": "xml",
}
_OBJECT = re.compile(r'\s*\{\s*["}]')
_SPREAD_JSON = re.compile(r'\s*(\[\s*([]{"]|$)|\{\s*$)')  # but not a comment that starts with [微笑]
_XML = re.compile(r"\s*(<\?xml\s|<i>\s*<(chatserver|chatid|d p=))")  # but not a comment in <i>italics</i>
_ARCHIVES = ("PK\x03\x04", "\x1f\udc8b", "PAR1")
_OLD_WORKBOOK = "\udcd0\udccf\x11"


def format_by_name(name: str) -> Format:
    return _SUFFIXES.get(Path(name).suffix.lower(), "auto")


def format_by_start(first: Line, told: Format, needed: Sequence[str]) -> Format:
    """Decided on the first line alone, because a pipe may be slow to bring the second."""
    if first.text.startswith(_ARCHIVES):
        raise RowFault(
            "not_text",
            "this is a workbook or an archive; add --input-format xlsx, save it as CSV, or unpack it",
        )
    if first.text.startswith(_OLD_WORKBOOK):
        raise RowFault("not_text", "this is an .xls workbook; save it as .xlsx or as CSV")
    if "\0" in first.text and not _XML.match(first.text):
        raise RowFault("bad_encoding", "this is not a text file, or it needs --encoding utf-16")
    if told in ("csv", "tsv", "xml", "text"):
        return told
    if told == "auto" and _XML.match(first.text):
        return "xml"
    if _SPREAD_JSON.match(first.text):
        return "json"
    if told == "json" and isinstance(arrays.parse(*first).value, RowFault):
        return "json"
    if told != "auto" or _OBJECT.match(first.text):
        return "json" if wraps_comments(first, needed[0]) else "jsonl"
    return "csv" if headers.announces_table(first.text, needed) else "text"
