"""Adding to a site's own word list, in such a way that those who watch it only ever see a good file."""

import csv
import io
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexicons.files import read_file, table_header
from lexicons.header import ALIASES
from lexicons.lexicon import Entry, Lexicon, LexiconError, Listed
from lexicons.loader import BUNDLED, load_lexicon
from lexicons.rows import ALLOW, ALLOW_MARK, checked, parse_row, plain

COLUMNS = tuple(ALIASES)
_FORMULA = re.compile(r"[=+\-@]")
_INERT = "\u2060"  # keeps a spreadsheet from running a cell, and is dropped when the list is read

Row = dict[str, str]


def site_list(sources: Sequence[str]) -> Path | None:
    """The list that additions go to: the last, since it overrides the others."""
    return Path(sources[-1]) if sources[-1] != BUNDLED else None


def add_word(sources: Sequence[str], surface: str, word: str | None, category: str, severity: int) -> None:
    """List `surface` as an alias of `word`, or else by itself. A listed word keeps its category and severity.

    A plain list cannot hold an alias, so there the surface is always a word by itself.
    """
    surface, before = checked(plain(surface)), load_lexicon(sources)
    word = checked(plain(word or surface))
    owners = (each for each in before.entries if word == each.word or word in each.aliases)
    if entry := min(owners, key=lambda each: each.word != word, default=None):
        row = _cells(replace(entry, aliases=(*entry.aliases, surface)))
    else:
        row = {"word": word, "category": category, "severity": str(severity), "aliases": surface}
    if not isinstance(parse_row(row), Listed):
        raise ValueError("that would be an allow phrase, and not a word")
    row["aliases"] = "|".join(
        each for each in dict.fromkeys(row["aliases"].split("|")) if each != row["word"]
    )
    _add(sources, before, row, surface)


def add_allow_phrase(sources: Sequence[str], phrase: str) -> None:
    phrase = checked(plain(phrase))
    _add(sources, load_lexicon(sources), {"word": phrase, "category": ALLOW}, ALLOW_MARK + phrase)


def _cells(entry: Entry) -> Row:
    return {
        "word": entry.word,
        "category": entry.category,
        "domain": entry.domain,
        "severity": str(entry.severity),
        "aliases": "|".join(entry.aliases),
        "ordinary": "yes" if entry.ordinary else "no",
    }


def _spellings(lexicon: Lexicon) -> set[str]:
    listed = {each for entry in lexicon.entries for each in (entry.word, *entry.aliases)}
    return listed | {ALLOW_MARK + phrase for phrase in lexicon.allowed}


def _add(sources: Sequence[str], before: Lexicon, row: Row, line: str) -> None:
    """`line` is the addition as a plain list writes it."""
    path = Path(sources[-1]).resolve()
    try:
        text = _extended(path, row, line)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            edited = Path(folder, path.name)
            edited.write_bytes(text.encode())
            after = _spellings(load_lexicon([*sources[:-1], str(edited)]))
            lost = _spellings(before) - after - {line.removeprefix(ALLOW_MARK), ALLOW_MARK + line}
            if line not in after or lost:
                raise LexiconError(f"{path}: cannot take {line!r} as it is laid out; add it by hand")
            shutil.copymode(path, edited)
            edited.replace(path)
    except OSError as error:
        raise LexiconError(f"{path}: cannot be written: {error.strerror}") from None


def _extended(path: Path, row: Row, line: str) -> str:
    words, text = read_file(path), path.read_bytes().decode()
    if words.form in ("JSON", "HurtLex"):
        raise LexiconError(f"{path}: a {words.form} list is not added to; name a .csv file after it")
    ending = "\r\n" if "\r\n" in text else "\n"
    lines = re.split("\r\n|\r|\n", text.rstrip("\r\n"))
    found = table_header(path)
    if found is None and (words.items or words.columns or path.suffix.lower() not in (".csv", ".tsv")):
        return ending.join([*lines, _inert(line), ""])
    if found:
        separator = found.header.separator
        meanings = [found.meanings.get(heading) for heading in found.header.headings]
        missing = [name for name in COLUMNS if row.get(name) and name not in meanings]
        lines[found.line - 1] += "".join(separator + name for name in missing)
        meanings += missing
    else:
        separator, meanings = "\t" if path.suffix.lower() == ".tsv" else ",", [*COLUMNS]
        lines.append(separator.join(COLUMNS))
    written = io.StringIO()
    cells = (_inert(row.get(name or "", "")) for name in meanings)
    csv.writer(written, delimiter=separator, lineterminator="").writerow(cells)
    return ending.join([*lines, written.getvalue(), ""])


def _inert(cell: str) -> str:
    return _INERT + cell if _FORMULA.match(cell) else cell
