"""A classification report as tables on a terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from decloak.output.terminal import printable


def _cell(value: object) -> Text:
    return Text(
        "" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(str(value))
    )


def titled_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    table = Table(*header, title=title, title_justify="left")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def print_classification(report: dict[str, Any], console: Console) -> None:
    classes = list(report["classes"])
    console.print(
        f"{report['rows']:,} comments: macro-F1 {report['macro_f1']:.3f}, "
        f"toxic or not {report['toxic_macro_f1']:.3f}, calibration error {report['calibration_error']:.3f}"
    )
    if report["unassessed"]:
        console.print(f"{report['unassessed']:,} more could not be assessed, and are left out.")
    by_class = ([name, *scores.values()] for name, scores in report["classes"].items())
    console.print(titled_table("By class", ["label", "precision", "recall", "F1", "rows"], by_class))
    confusion = ([name, *counts.values()] for name, counts in report["confusion"].items())
    console.print(titled_table("Confusion", ["true ↓ given →", *classes], confusion))
    if report["domains"]:
        header = ["domain", "rows", "macro-F1", *(f"{name} F1" for name in classes), "domain named"]
        by_domain = (
            [
                name,
                own["rows"],
                own["macro_f1"],
                *(each["f1"] for each in own["classes"].values()),
                own["domain_accuracy"],
            ]
            for name, own in report["domains"].items()
        )
        console.print(titled_table("By domain", header, by_domain))
