"""Finds a table's header, which tells a table from a plain list."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from lexicons import hurtlex
from lexicons.lexicon import LexiconError

SEPARATORS = ",\t;|，；、"
MAX_TITLE_LINES = 10

_NAMES = {
    "word": (
        "word",
        "words",
        "term",
        "terms",
        "phrase",
        "keyword",
        "lemma",
        "词",
        "词语",
        "关键词",
        "敏感词",
    ),
    "category": ("category", "类别", "分类"),
    "domain": ("domain", "领域"),
    "severity": ("severity", "严重程度", "等级"),
    "aliases": ("aliases", "alias", "别名"),
    "ordinary": ("ordinary", "常用词"),
}
_COLUMNS = {name: column for column, names in _NAMES.items() for name in names}


@dataclass(frozen=True, slots=True)
class LexiconHeader:
    position: int
    separator: str
    columns: tuple[str, ...]

    def body(self, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
        return lines[self.position + 1 :]

    def split(self, line: str) -> list[str]:
        if hurtlex.recognises(self.columns):  # its files are not quoted
            return line.split(self.separator)
        return _split(line, self.separator)


def find_header(path: Path, lines: list[tuple[int, str]]) -> LexiconHeader | None:
    """The widest early row that names a `word` column. Whatever stands above it is a title."""
    header = max(_possible_headers(path, lines), key=lambda header: len(header.columns), default=None)
    if header and (problem := _problem(header.columns)):
        raise LexiconError.at(path, lines[header.position][0], problem)
    return header


def _possible_headers(path: Path, lines: list[tuple[int, str]]) -> Iterator[LexiconHeader]:
    is_table = path.suffix.lower() in (".csv", ".tsv")
    for position, (_, line) in enumerate(lines[: MAX_TITLE_LINES + 1]):
        for separator in SEPARATORS:
            columns = _columns(line, separator)
            # Further down a plain list, "word" is a word like any other.
            if "word" in columns and (len(columns) > 1 or position == 0 or is_table):
                yield LexiconHeader(position, separator, columns)


def _split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.rstrip(" ")], delimiter=separator, skipinitialspace=True, strict=True))
    return [cell.strip() for cell in cells]


def _columns(line: str, separator: str) -> tuple[str, ...]:
    with suppress(csv.Error):
        return tuple(_COLUMNS.get(cell, cell) for cell in _split(line.lower(), separator))
    return ()


def _problem(columns: tuple[str, ...]) -> str | None:
    """Other columns are the user's notes, but a misspelt one would silently give every row the default."""
    for column in columns:
        if column in _NAMES and columns.count(column) > 1:
            return f"two columns give the {column}"
        if meant := get_close_matches(column, _NAMES.keys() - columns, n=1, cutoff=0.75):
            return f"unknown column {column!r}; did you mean {meant[0]!r}?"
    return None
