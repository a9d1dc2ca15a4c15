"""Reads one lexicon file: a plain list, a table, one of HurtLex's tables, or JSON."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from lexicons import hurtlex, json_lists, plain_lists
from lexicons.header import FoundHeader, find_header
from lexicons.lexicon import LexiconError, Problem, WordList
from lexicons.rows import parse_row
from lexicons.tables.columns import Columns
from lexicons.tables.delimited import SEPARATORS, read_table
from lexicons.tables.lines import Line, Lines, RowFault

FORMAT = 1
LONGEST_REMEMBERED = 50_000  # characters
MAX_FILE_CHARACTERS = 5_000_000
MAX_TITLE_LINES = 10

_FORMAT_LINE = re.compile(r'"?#\s*decloak lexicon\s+(\d+)', re.IGNORECASE)
_COMMENT = re.compile(r'\s*("?#|```)')  # a list pasted from Markdown keeps its fence


def read_file(path: Path) -> WordList:
    """An unusable line costs only itself, but a file with no usable line is refused."""
    text = _read_text(path)
    if len(text) > LONGEST_REMEMBERED:
        return _parse(path, text)
    words = _remembered(path, text)
    return replace(words, items=[*words.items], skipped=[*words.skipped], columns={**words.columns})


def _parse(path: Path, text: str) -> WordList:
    content = list(_without_comments(path, text))
    words = json_lists.read(path, text) if json_lists.recognises(text) else _read_lines(path, content)
    if words.skipped and not words.items:
        raise LexiconError.at(path, *words.skipped[0])
    return words


_remembered = lru_cache(64)(_parse)  # each stage asks for the bundled lists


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


def table_header(path: Path) -> FoundHeader | None:
    """None for a plain list."""
    _, found = _filled_lines(path, list(_without_comments(path, _read_text(path))))
    return found if found and found.header.width > 1 else None


def _filled_lines(path: Path, content: list[str]) -> tuple[list[Line], FoundHeader | None]:
    filled = [Line(number, line) for number, line in enumerate(content, 1) if line]
    return filled, find_header(
        filled[: MAX_TITLE_LINES + 1], is_table=path.suffix.lower() in (".csv", ".tsv")
    )


def _read_lines(path: Path, content: list[str]) -> WordList:
    filled, found = _filled_lines(path, content)
    if found and found.header.width > 1:
        lines = Lines(io.StringIO("\n".join(content)))
        next(islice(lines, found.line - 1, None))
        return _read_table(path, lines, found)
    return plain_lists.read(path, [line for line in filled if not found or line.number > found.line])


def _without_comments(path: Path, text: str) -> Iterator[str]:
    """Every line. Comments and blank rows come empty, so that the others keep their numbers."""
    for number, line in enumerate(text.split("\n"), 1):
        if (declared := _FORMAT_LINE.match(line)) and declared[1] != str(FORMAT):
            problem = f"this release reads format {FORMAT}, not {declared[1]}; upgrade it"
            raise LexiconError.at(path, f"line {number}", problem)
        is_filled = not _COMMENT.match(line) and "".join(line.split()).strip(SEPARATORS + '"')
        yield line.rstrip(" ") if is_filled else ""


def _read_table(path: Path, lines: Lines, found: FoundHeader) -> WordList:
    header, meanings = found.header._replace(spaced=True), found.meanings
    try:
        columns = Columns(header.headings, unique=meanings)
    except RowFault as fault:
        raise LexiconError.at(path, f"line {found.line}", fault.detail) from None
    is_hurtlex = hurtlex.recognises([heading.lower() for heading in header.headings])
    if is_hurtlex:
        meanings = meanings | {heading: "level" for heading in header.headings if heading.lower() == "level"}
    words = WordList(path, "HurtLex" if is_hurtlex else "table")
    words.columns = {heading: meanings.get(heading) for heading in header.headings if heading}
    parse = hurtlex.parse_sense if is_hurtlex else parse_row
    # HurtLex quotes nothing, so a quotation mark in it opens no cell.
    for line, fields in read_table(lines, header, columns, one_line=is_hurtlex):
        try:
            if not isinstance(fields, dict):
                raise ValueError(str(fields))
            words.items.append(parse({name: fields.get(heading, "") for heading, name in meanings.items()}))
        except ValueError as error:
            words.skipped.append(Problem(f"line {line}", str(error)))
    if is_hurtlex:
        words.items = hurtlex.gravest_senses(words.items)
    return words
