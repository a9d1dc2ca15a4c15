"""The report on a word list, on a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from decloak.lexicon_check import ListReport
from decloak.output.reports import titled_table
from decloak.output.terminal import printable
from lexicons.lexicon import Allowed, Entry

MOST_ROWS = 20


def print_list_report(report: ListReport, console: Console) -> None:
    def say(text: str) -> None:
        console.print(Text(printable(text)))

    def show(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        if rows:
            console.print(titled_table(title, header, rows[:MOST_ROWS]))
        if len(rows) > MOST_ROWS:
            say(f"and {len(rows) - MOST_ROWS:,} more; --output-format jsonl lists them all")

    say(f"{report.file} ({report.format}), read after {', '.join(report.after) or 'no other list'}")
    say(
        f"new words: {len(report.added):,}; allow phrases: {len(report.allowed):,}; "
        f"already listed: {len(report.already_listed):,}; overrides: {len(report.overrides):,}; "
        f"skipped: {len(report.skipped):,}"
    )
    show(
        "Columns",
        ["column", "read as"],
        [(name, given or "ignored") for name, given in report.columns.items()],
    )
    show("New words", ["word", "entry"], [(entry.word, _describe(entry)) for entry in report.added])
    show("Allow phrases", ["allowed phrase"], [(phrase,) for phrase in report.allowed])
    show("Already listed", ["left as it was"], [(word,) for word in report.already_listed])
    overrides = [
        (each.word, _describe(each.before, each.word), _describe(each.after)) for each in report.overrides
    ]
    show("Overrides", ["word", "was", "becomes"], overrides)
    show("Skipped", ["place", "cause"], [(each.place, each.cause) for each in report.skipped])
    everyday = [(each.word, each.per_million, "yes" if each.ordinary else "no") for each in report.everyday]
    show("Everyday words", ["word", "uses a million", "ordinary"], everyday)
    if report.fires is None:
        say("Add --against COMMENTS to see which words fire on your own harmless comments.")
        return
    fires = [
        (each.word, each.comments, each.harmless, each.rewritten, each.flagged, each.example)
        for each in report.fires
    ]
    header = ["word", "comments", "harmless", "of those, rewritten", "of those, now flagged", "example"]
    say(f"comments read: {report.comments:,}; words that fire: {len(fires):,}")
    show("Words that fire most on harmless comments", header, fires)


def _describe(item: Entry | Allowed, spelling: str | None = None) -> str:
    if isinstance(item, Allowed):
        return "allowed"
    if spelling in item.aliases:
        return f"an alias of {item.word}"
    notes = ["ordinary" if item.ordinary else "", f"aliases {'|'.join(item.aliases)}" if item.aliases else ""]
    return ", ".join([item.category, item.domain, f"severity {item.severity}", *filter(None, notes)])
