"""Proposals as JSON Lines, as CSV, or as a table on a terminal."""

import io
from collections.abc import Sequence

from rich.console import Console

from decloak.files.spreadsheet import write_header, write_rows
from decloak.files.writers import open_output, output_format
from decloak.output.reports import titled_table
from decloak.proposals import Proposal
from decloak.settings import OutputSettings

COLUMNS = ("kind", "surface", "word", "cloak", "count", "allowed", "trend", "score", "examples")


def write_proposals(proposals: Sequence[Proposal], settings: OutputSettings) -> None:
    form = output_format(settings)
    with open_output(settings.output) as stream:
        if form == "jsonl":
            stream.writelines(each.to_json() + b"\n" for each in proposals)
            stream.flush()
        elif form == "csv":
            rows = (each.to_dict() | {"examples": "\n".join(each.examples)} for each in proposals)
            write_header(stream, COLUMNS)
            write_rows(stream, ([row[name] for name in COLUMNS] for row in rows))
        elif settings.output:
            with io.TextIOWrapper(stream, encoding="utf-8") as text:
                _print_table(proposals, Console(file=text))
        else:
            _print_table(proposals, Console())


def _print_table(proposals: Sequence[Proposal], console: Console) -> None:
    words = [
        (each.surface, each.word, each.count, each.allowed, f"×{each.trend:.1f}", each.examples[0])
        for each in proposals
        if each.kind == "word"
    ]
    phrases = [
        (each.surface, each.word, each.count, each.examples[0]) for each in proposals if each.kind == "allow"
    ]
    if words:
        console.print(
            titled_table(
                "New words", ["written", "stands for", "comments", "allowed", "trend", "example"], words
            )
        )
    if phrases:
        console.print(
            titled_table("Allow phrases", ["phrase", "misread as", "rejections", "example"], phrases)
        )
