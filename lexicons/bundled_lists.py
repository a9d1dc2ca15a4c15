"""The lists that ship with the package."""

from functools import cache
from pathlib import Path

from lexicons.files import read_file
from lexicons.lexicon import Entry, Listed

BUNDLED_FOLDER = Path(__file__).parent / "bundled"


def bundled_files() -> list[Path]:
    return sorted([*BUNDLED_FOLDER.glob("*/*.csv"), *BUNDLED_FOLDER.glob("*/*.txt")])


@cache
def bundled_entries() -> dict[str, Entry]:
    """Each entry, under its word and under each alias."""
    items = (item for path in bundled_files() for item in read_file(path).items)
    entries = (item.entry for item in items if isinstance(item, Listed))
    return {spelling: entry for entry in entries for spelling in (*entry.aliases, entry.word)}
