"""The labelled files that train, adapt and evaluate are given."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from decloak.cli.status import Status, complain
from decloak.files.labelled import LabelledFile
from decloak.settings import Settings, SettingsError
from pipeline.classifying.examples import TARGETS, Example
from pipeline.errors import DecloakError

READING = "text_field", "encoding", "input_format"

LabelField = Annotated[str, typer.Option(metavar="NAME", help="Field or column with the label.")]
DomainField = Annotated[
    str, typer.Option(metavar="NAME", help="Field or column with the domain, if there is one.")
]
LabelMeanings = Annotated[
    list[str] | None,
    typer.Option(
        "--label",
        metavar="VALUE=LABEL",
        help="What a value means: normal, offensive, hate, or toxic for either; repeatable. "
        "Default: those names, 0=normal and 1=toxic.",
    ),
]


class LabelledFiles:
    """Reports each bad row as it meets it, and goes on."""

    def __init__(
        self, settings: Settings, label_field: str, domain_field: str, meanings: list[str] | None
    ) -> None:
        labels = {
            value: label.strip().lower()
            for value, _, label in (each.rpartition("=") for each in meanings or ())
        }
        if "" in labels or not set(labels.values()) <= set(TARGETS):
            raise SettingsError(f"--label takes VALUE=LABEL, where LABEL is one of {', '.join(TARGETS)}")
        self._reading = {name: getattr(settings, name) for name in READING} | {
            "label_field": label_field,
            "domain_field": domain_field,
            "labels": labels,
        }
        self._refused = 0

    def source(self, path: Path, domain: str | None = None) -> LabelledFile:
        return LabelledFile.model_validate(self._reading | {"path": path, "domain": domain})

    def _refuse(self, message: str) -> None:
        self._refused += 1
        complain(message)

    def read(self, sources: Sequence[LabelledFile], *, need_labels: bool = True) -> list[Example]:
        examples = [example for source in sources for example in source.read(self._refuse)]
        names = ", ".join(str(source.path) for source in sources)
        if not examples:
            raise DecloakError(f"{names}: no comments found")
        if need_labels and not any(example.votes for example in examples):
            raise DecloakError(
                f"{names}: no row has a {sources[0].label_field!r}; --label-field names another column"
            )
        return examples

    def finish(self) -> None:
        if self._refused:
            complain(f"{self._refused:,} rows refused")
            raise typer.Exit(Status.SOME_REFUSED)
