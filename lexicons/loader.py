"""Loads the lexicon that a list of sources names."""

from collections.abc import Sequence
from pathlib import Path

import structlog

from lexicons.bundled_lists import bundled_files
from lexicons.files import read_file
from lexicons.joining import JoinedLists
from lexicons.lexicon import Lexicon, LexiconError, WordList

BUNDLED = "bundled"
MOST_WARNINGS = 10  # for one file

log = structlog.get_logger()


def lexicon_files(sources: Sequence[str]) -> list[Path]:
    """The files behind `sources`, each of which is a path or "bundled"."""
    return [path for source in sources for path in (bundled_files() if source == BUNDLED else [Path(source)])]


def join_files(sources: Sequence[str]) -> JoinedLists:
    joined = JoinedLists()
    for path in lexicon_files(sources):
        words = read_file(path)
        _warn_of_skipped(words)
        joined.add(words)
    return joined


def load_lexicon(sources: Sequence[str]) -> Lexicon:
    lexicon = join_files(sources).lexicon()
    if not lexicon.entries:
        raise LexiconError(
            f"no words to look for in {', '.join(sources) or 'any lexicon'}; "
            f"to add to the bundled lists, put `--lexicon {BUNDLED}` first"
        )
    return lexicon


def _warn_of_skipped(words: WordList) -> None:
    for place, cause in words.skipped[:MOST_WARNINGS]:
        log.warning(f"{words.path}, {place} skipped: {cause}")
    if (more := len(words.skipped) - MOST_WARNINGS) > 0:
        log.warning(f"{words.path}: {more:,} more skipped; `decloak lexicon check` lists them")
