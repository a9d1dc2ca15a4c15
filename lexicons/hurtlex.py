"""Reads HurtLex (Bassignana, Basile and Patti, 2018), the lexicon that the Tad paper infuses."""

from collections.abc import Collection, Iterable, Mapping

import structlog

from lexicons.lexicon import MAX_WORD_LENGTH, Entry
from lexicons.rows import plain

log = structlog.get_logger()

# Its other categories (animals, plants, professions, moral defects, crime...) are general insults.
_KINDS = {
    "ps": ("slur", "race"),  # ethnic slurs
    "rci": ("insult", "region"),  # places and their people
    "ddf": ("insult", "disability"),  # physical
    "ddp": ("insult", "disability"),  # cognitive
    "asm": ("sexual", "general"),  # male genitalia
    "asf": ("sexual", "gender"),  # female genitalia
    "pr": ("sexual", "gender"),  # prostitution
    "om": ("slur", "sexuality"),  # homosexuality
}


def recognises(columns: Collection[str]) -> bool:
    return {"pos", "category", "stereotype", "level"}.issubset(columns)


def entries(rows: Iterable[Mapping[str, str]]) -> list[Entry]:
    """One entry a lemma, in its most offensive sense. HurtLex has a row for every sense."""
    senses = [_entry(row) for row in rows]
    usable = [entry for entry in senses if 0 < len(entry.word) <= MAX_WORD_LENGTH]
    if len(usable) < len(senses):
        log.warning("HurtLex rows skipped: the lemma is missing or too long", rows=len(senses) - len(usable))
    usable.sort(key=lambda entry: (entry.severity, entry.domain != "general", entry.category, entry.domain))
    return list({entry.word: entry for entry in usable}.values())


def _entry(row: Mapping[str, str]) -> Entry:
    category, domain = _KINDS.get(plain(row.get("category", "")), ("insult", "general"))
    # "conservative" lemmas translate an offensive sense; "inclusive" ones translate any sense.
    offensive = plain(row.get("level", "")) == "conservative"
    return Entry(plain(row.get("word", "")), category, domain, 2 if offensive else 1, ordinary=not offensive)
