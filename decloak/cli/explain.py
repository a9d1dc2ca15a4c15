"""`decloak explain`."""

import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from decloak.cli.options import takes
from decloak.files.writers import output_format
from decloak.output.terminal import TableWriter, printable
from decloak.settings import Settings, SettingsError
from pipeline.explain import Explanation
from pipeline.explain import explain as explain_text
from pipeline.records import Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

MOST_ATTENDED = 8


@takes(PipelineSettings, "output_format")
def explain(settings: Settings, text: Annotated[str, typer.Argument(help="One comment.")]) -> None:
    """Show every candidate, the evidence on it, and what the classifier attended to."""
    form = output_format(settings)
    if form == "csv":
        raise SettingsError("an explanation does not fit in CSV; use --output-format jsonl or table")
    if text.encode(errors="replace").decode() != text:
        raise SettingsError("the comment holds bytes that are not text in this terminal's encoding")
    explanation = explain_text(Stages(settings), text)
    if form == "table":
        _print(explanation, Console())
    else:
        sys.stdout.buffer.write(explanation.to_json() + b"\n")


def _print(explanation: Explanation, console: Console) -> None:
    verdict = explanation.verdict
    TableWriter(console, Verdict).write([verdict])
    table = Table("at", "candidate", "cloak", "confidence", "evidence", "outcome", show_lines=True)
    for each in explanation.candidates:
        table.add_row(
            str(each.start),
            Text(printable(f"{each.surface} → {each.word}")),
            each.cloak,
            f"{each.confidence:.2f}",
            "\n".join(f"{name} {value:+.3g}" for name, value in each.evidence.items()),
            Text(
                printable(f"{'kept' if each.kept else 'dropped'}: {each.reason}"),
                "green" if each.kept else "",
            ),
        )
    console.print(table if explanation.candidates else "No candidates.")
    strongest = sorted(explanation.attention, key=lambda each: -each.weight)[:MOST_ATTENDED]
    shares = (f"{printable(verdict.text[each.start : each.end])} {each.weight:.0%}" for each in strongest)
    console.print(Text(f"The classifier attended to: {'  '.join(shares) or 'nothing'}"))
    if verdict.harms:
        console.print(
            Text(f"Harms: {', '.join(f'{harm} {score:.2f}' for harm, score in verdict.harms.items())}.")
        )
    console.print(Text(f"Domain: {verdict.domain or 'none'}. Policy rule: {printable(verdict.rule)}."))
