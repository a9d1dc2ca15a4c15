"""The user's own fields, which return in `meta`: finding one, and testing it for a policy."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator


def meta_field(fields: Mapping[str, Any], path: str) -> Any:
    """The value at a dotted path, or None. As with a table's columns, letter case does not matter."""
    if path in fields:
        return fields[path]
    wanted = path.casefold()
    for key, value in fields.items():
        name = key.casefold()
        if name == wanted:
            return value
        if isinstance(value, Mapping) and wanted.startswith(f"{name}."):
            return meta_field(value, wanted[len(name) + 1 :])
    return None


def _spelling(value: Any) -> str:
    """A table gives every cell as text, so 7, "7" and 7.0 are equal, and so are true and "TRUE"."""
    text = str(value).strip().casefold()
    whole = text.removesuffix(".0")
    return whole if whole.removeprefix("-").isdecimal() else text


class Bounds(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self

    def __contains__(self, spelling: str) -> bool:
        try:
            number = float(spelling)
        except ValueError:
            return False
        return (self.min is None or number >= self.min) and (self.max is None or number <= self.max)


Conditions = dict[str, Bounds | list[str]]


def read_conditions(table: Any) -> Conditions:
    """A rule's `meta` table, by dotted path. Each leaf is a value, a list of them, or `min` and `max`."""
    if not isinstance(table, dict) or not table:
        raise ValueError('should name fields and their values, as in meta = { room = "kids" }')
    return dict(sorted(_leaves(table, "")))


def _leaves(table: dict[str, Any], above: str) -> Iterator[tuple[str, Bounds | list[str]]]:
    for key, wanted in table.items():
        path = above + key
        values = wanted if isinstance(wanted, list) else [wanted]
        if isinstance(wanted, dict) and wanted and wanted.keys() <= Bounds.model_fields.keys():
            try:
                yield path, Bounds(**wanted)
            except ValueError:
                raise ValueError(f"{path}: min and max should be numbers, the lower first") from None
        elif isinstance(wanted, dict) and wanted:
            if wanted.keys() & Bounds.model_fields.keys():
                raise ValueError(f"{path}: a range holds only min and max")
            yield from _leaves(wanted, f"{path}.")
        elif values and all(isinstance(each, str | int | float) for each in values):
            yield path, [_spelling(each) for each in values]
        else:
            raise ValueError(f"{path}: should be a value, a list of values, or a table of min and max")


def meets(meta: Mapping[str, Any], conditions: Conditions) -> bool:
    """A missing field meets no condition, and a list meets one if any of its items does."""
    for path, wanted in conditions.items():
        found = meta_field(meta, path)
        values = found if isinstance(found, list) else [found]
        if not any(_spelling(each) in wanted for each in values if each is not None):
            return False
    return True
