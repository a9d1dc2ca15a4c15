"""Reads HurtLex (Bassignana, Basile and Patti, 2018), the lexicon that the Tad paper infuses."""

from collections.abc import Collection, Iterable, Mapping

from lexicons.lexicon import Allowed, Entry, Listed
from lexicons.rows import checked, plain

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


def parse_sense(row: Mapping[str, str]) -> Listed:
    category, domain = _KINDS.get(plain(row["category"]), ("insult", "general"))
    # "conservative" lemmas translate an offensive sense; "inclusive" ones translate any sense.
    offensive = plain(row["level"]) == "conservative"
    entry = Entry(
        checked(plain(row["word"])), category, domain, 2 if offensive else 1, ordinary=not offensive
    )
    # Its few categories say less than an earlier entry's, and it has no aliases to put in their place.
    return Listed(entry, replaces=False)


def gravest_senses(senses: Iterable[Listed | Allowed]) -> list[Listed | Allowed]:
    """One entry a lemma, in its most offensive sense. HurtLex has a row for every sense."""
    ordered = sorted((sense for sense in senses if isinstance(sense, Listed)), key=_gravity)
    return list({sense.entry.word: sense for sense in ordered}.values())


def _gravity(sense: Listed) -> tuple[int, bool, str, str]:
    entry = sense.entry
    return entry.severity, entry.domain != "general", entry.category, entry.domain
