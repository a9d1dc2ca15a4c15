"""Recognising a column however it is spelled, and putting a row's cells under their columns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest

from lexicons.tables.lines import RowFault

Aliases = Mapping[str, Sequence[str]]  # for a wanted name, its other spellings, the likeliest first


def spelling(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def find_columns(present: Iterable[str], wanted: Iterable[str], aliases: Aliases) -> dict[str, str]:
    """The wanted name of each column that has one. An exact name beats another case, which beats an alias."""
    free, names = list(present), list(wanted)
    found = {name: name for name in names if name in free}
    for name in names:
        if name in found.values():
            continue
        spelled = {spelling(column): column for column in reversed(free) if column not in found}
        if match := next(
            (each for each in (spelling(name), *aliases.get(name, ())) if each in spelled), None
        ):
            found[spelled[match]] = name
    return found


class Columns:
    """A header's columns, each with a name of its own. `unique` are those that must not stand twice."""

    def __init__(self, headings: Sequence[str], unique: Collection[str] = ()) -> None:
        self.headings = list(headings)
        names: dict[str, None] = {}
        for position, heading in enumerate(headings, 1):
            if heading in names and heading in unique:
                raise RowFault("two_columns", f"two columns are named {heading!r}; rename one")
            names[heading if heading and heading not in names else f"{heading or 'column'} {position}"] = None
        self.names = list(names)

    @property
    def headed(self) -> list[str]:
        """The names, up to the last column that has a heading."""
        return self.names[: max((at for at, heading in enumerate(self.headings, 1) if heading), default=0)]

    def is_data(self, cells: Sequence[str]) -> bool:
        """Neither blank, nor the header again, as in files that were joined."""
        trimmed = [cell.strip() for cell in cells]
        return any(trimmed) and trimmed != self.headings

    def fields(self, cells: Sequence[str]) -> dict[str, str]:
        """Without the cells that a short row lacks, and the empty ones under no heading."""
        row = zip_longest(self.names, self.headings, cells[: len(self.names)])
        return {name: cell for name, heading, cell in row if cell or (heading and cell is not None)}
