"""Reads one lexicon file: a plain list, a table, or one of HurtLex's tables."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from lexicons import hurtlex
from lexicons.header import SEPARATORS, LexiconHeader, find_header
from lexicons.lexicon import Allowed, Entry, LexiconError
from lexicons.rows import parse_row

FORMAT = 1
MAX_FILE_CHARACTERS = 5_000_000

_FORMAT_LINE = re.compile(r'"?#\s*decloak lexicon\s+(\d+)', re.IGNORECASE)
_COMMENT = re.compile(r'\s*("?#|```)')  # a list pasted from Markdown keeps its fence
_TRAILING_COMMENT = re.compile(r"\s#.*")


def read_file(path: Path) -> Iterator[Entry | Allowed]:
    lines = _content_lines(path)
    header = find_header(path, lines)
    if header and hurtlex.recognises(header.columns):
        yield from hurtlex.entries(_parse_cells(path, header, *line) for line in header.body(lines))
        return
    for number, line in header.body(lines) if header else lines:
        if header and len(header.columns) > 1:
            row = _parse_cells(path, header, number, line)
        else:
            row = _parse_word(path, number, line)
        try:
            yield parse_row(row)
        except ValueError as error:
            raise LexiconError.at(path, number, str(error)) from None


def _content_lines(path: Path) -> list[tuple[int, str]]:
    """Numbered lines, without the comments and the blank rows."""
    lines = []
    for number, line in enumerate(_read_text(path).split("\n"), 1):
        if (declared := _FORMAT_LINE.match(line)) and declared[1] != str(FORMAT):
            raise LexiconError.at(
                path, number, f"this release reads format {FORMAT}, not {declared[1]}; upgrade it"
            )
        if not _COMMENT.match(line) and "".join(line.split()).strip(SEPARATORS + '"'):
            lines.append((number, line))
    return lines


def _read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_CHARACTERS + 1)
    except OSError as error:
        raise LexiconError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise LexiconError(f'{path}: not UTF-8 text; save it as UTF-8 ("CSV UTF-8" in Excel)') from None
    if len(text) > MAX_FILE_CHARACTERS:
        raise LexiconError(f"{path}: a lexicon file holds at most {MAX_FILE_CHARACTERS:,} characters")
    if not text.strip():  # what a failed save leaves behind
        raise LexiconError(f"{path}: the file is empty; to keep a list with no words, put a # comment in it")
    return text


def _parse_word(path: Path, number: int, line: str) -> dict[str, str]:
    word = _TRAILING_COMMENT.sub("", line).strip().rstrip(SEPARATORS).strip('"')
    if any(separator in word for separator in SEPARATORS):
        raise LexiconError.at(
            path, number, "a list holds one word a line, and a table needs a header with a `word` column"
        )
    return {"word": word}


def _parse_cells(path: Path, header: LexiconHeader, number: int, line: str) -> dict[str, str]:
    try:
        cells = header.split(line)
    except csv.Error as error:
        raise LexiconError.at(
            path, number, f"{error}; check the quotes, and keep a row on one line"
        ) from None
    if any(cells[len(header.columns) :]):
        raise LexiconError.at(path, number, "more cells than the header has; put | between aliases")
    return dict(zip(header.columns, cells, strict=False))
