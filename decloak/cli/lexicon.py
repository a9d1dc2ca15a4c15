"""`decloak lexicon check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from decloak.cli.inputs import reading
from decloak.cli.options import takes
from decloak.cli.status import Status
from decloak.files.writers import output_format
from decloak.lexicon_check import ListReport, describe_list, sources_before, with_firings
from decloak.output.lexicon import print_list_report
from decloak.settings import InputSettings, Settings, SettingsError
from pipeline.settings import PipelineSettings

JUDGING = [name for name in PipelineSettings.model_fields if name != "policy"]


@takes(*JUDGING, InputSettings, "output_format")
def check(
    settings: Settings,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A word list, to be read after --lexicon.")],
    against: Annotated[
        Path | None,
        typer.Option(metavar="COMMENTS", help="A file of your comments, on which to try the words."),
    ] = None,
) -> None:
    """Show what is read from a list, what it overrides, and which words fire most on harmless text."""
    form = output_format(settings)
    if form == "csv":
        raise SettingsError("the report does not fit in CSV; use --output-format jsonl or table")
    report = describe_list(file, sources_before(file, settings.lexicon))
    if against:
        with reading(against, None, settings) as batches:
            _show(with_firings(report, settings, batches), form)
    else:
        _show(report, form)
    if report.skipped:
        raise typer.Exit(Status.SOME_REFUSED)


def _show(report: ListReport, form: str) -> None:
    if form == "table":
        print_list_report(report, Console())
    else:
        sys.stdout.buffer.write(report.to_json() + b"\n")
