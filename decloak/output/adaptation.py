"""What `decloak adapt` found, as tables on a terminal."""

from typing import Any

from rich.console import Console

from decloak.output.reports import titled_table


def print_adaptation(report: dict[str, Any], console: Console) -> None:
    for language, figures in report["models"].items():
        rows = (
            [
                each["rows"],
                each["kind"],
                f"{each['count']:,}",
                f"{each['before']:.1%}",
                f"{each['after']:.1%}",
                "worse" if each["worse"] else "",
            ]
            for each in figures
        )
        header = ["rows", "kind", "count", "before", "after", ""]
        console.print(titled_table(f"Flagged by the {language} model", header, rows))
