"""Labelled comments from users' files, and the recipes that mix several."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationError

from decloak.files.formats import Format
from decloak.files.rows import BadRow, Row, read_rows
from pipeline.classifying.examples import TARGETS, TOXIC, Example
from pipeline.classifying.options import Strict
from pipeline.comments import read_comment
from pipeline.errors import BadRecord, DecloakError
from pipeline.records import HARMS, MAX_CHARACTERS
from pipeline.toml import describe, read_toml

_USUAL_LABELS = (
    {target: target for target in TARGETS}
    | dict.fromkeys(["0", "false", "no", "正常"], "normal")
    | dict.fromkeys(["1", "true", "yes"], TOXIC)
    | dict.fromkeys(["hateful", "hatespeech", "hate speech", "仇恨"], "hate")
    | {"冒犯": "offensive"}
)


def _plain(value: Any) -> str:
    """Spreadsheets and data frames write 1 as 1.0, and True as TRUE."""
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
    return " ".join(text.casefold().split()).removesuffix(".0")


class LabelledFile(Strict):
    """A file of comments, and how to read it."""

    path: Path
    text_field: str = "text"
    label_field: str = "label"
    domain_field: str = "domain"
    harms_field: str = "harms"
    labels: dict[str, Annotated[Literal["normal", "offensive", "hate", "toxic"], BeforeValidator(_plain)]] = (
        Field(default_factory=dict)
    )
    domain: str | None = None  # for rows that name none
    weight: float = Field(default=1.0, gt=0)
    encoding: str = "utf-8"
    input_format: Format = "auto"

    def _example(self, row: Row, labels: dict[str, str], judges_harms: bool) -> Example:
        text = read_comment({self.text_field: None, **row.fields, "id": None}, "", self.text_field).text
        if not text.strip() or len(text) > MAX_CHARACTERS:
            raise BadRecord("bad_length", f"the text is empty, or longer than {MAX_CHARACTERS:,} characters")
        label = _plain(row.fields.get(self.label_field))
        if label and label not in labels:
            # Going on would misread the rest too: beside a 2, a 1 no longer means toxic.
            raise DecloakError(
                f"{self.path}, line {row.line}: the label {label[:40]!r} is not one of "
                f"{', '.join(TARGETS)}, 0 or 1. "
                "Say what each value means, as in --label 0=normal --label 1=offensive --label 2=hate."
            )
        domain = _plain(row.fields.get(self.domain_field)) or _plain(self.domain) or None
        harms = self._harms(row, judges_harms)
        votes = (labels[label],) if label else (TOXIC,) if harms else ()
        if harms and votes == ("normal",):
            raise BadRecord("bad_label", f"a comment with the harm {harms[0]!r} cannot be labelled normal")
        return Example(text, votes, domain, self.weight, harms=harms)

    def _harms(self, row: Row, is_column: bool) -> tuple[str, ...] | None:
        """None if they were not judged. A table's row may leave out its last, empty cells."""
        value = row.fields.get(self.harms_field)
        if value is None:
            return () if is_column else None
        given = _plain(",".join(map(str, value)) if isinstance(value, list) else value)
        names = set(re.split(r"[,;|、\s]+", given)) - {"", "none"}
        if unknown := sorted(names - set(HARMS)):
            raise DecloakError(
                f"{self.path}, line {row.line}: the harm {unknown[0][:40]!r} is not one of "
                f"{', '.join(HARMS)}. Rename the column {self.harms_field!r} if it means something else."
            )
        return tuple(harm for harm in HARMS if harm in names)

    def read(self, refuse: Callable[[str], None]) -> Iterator[Example]:
        """A row with no label gives an unlabelled example. `refuse` hears of each bad row."""
        given = {_plain(value): label for value, label in self.labels.items()}
        labels = {
            value: label for value, label in _USUAL_LABELS.items() if not (given and value.isdigit())
        } | given
        optional = self.label_field, self.domain_field, self.harms_field
        columns: list[str] = []
        for row in read_rows(
            self.path,
            [self.text_field],
            optional,
            encoding=self.encoding,
            form=self.input_format,
            on_header=columns.extend,
        ):
            if isinstance(row, BadRow):
                refuse(f"{self.path}, {row}")
                continue
            try:
                yield self._example(row, labels, self.harms_field in columns)
            except BadRecord as fault:
                refuse(f"{self.path}, {BadRow(row.number, row.line, fault)}")


def invalid(place: object, error: ValidationError) -> str:
    fault = error.errors()[0]
    return f"{place}: {'.'.join(map(str, fault['loc']))}: {describe(fault, ())}"


def read_recipe(path: Path) -> tuple[list[LabelledFile], dict[str, Any]]:
    """A recipe's sources, whose paths start at its folder, and its other keys, which are a Plan's."""
    keys = read_toml(path)
    tables = keys.pop("source", None)
    if not tables or not isinstance(tables, list):
        raise DecloakError(f"{path}: a recipe needs at least one [[source]] table, with a path")
    sources = []
    for number, table in enumerate(tables, 1):
        try:
            source = LabelledFile.model_validate(table)
        except ValidationError as error:
            raise DecloakError(invalid(f"{path}: source {number}", error)) from None
        sources.append(source.model_copy(update={"path": path.parent / source.path}))
    return sources, keys
