"""The command line. Commands import their heavy parts when they run, so that `--help` is quick."""

import io
import os
import sys
from typing import Annotated

import typer

from decloak.cli import (
    adapt,
    dead,
    demo,
    discover,
    download,
    evaluate,
    explain,
    feedback,
    lexicon,
    models,
    moderate,
    replay,
    report,
    review,
    serve,
    stream,
    training,
)
from decloak.cli.status import reporting_errors
from pipeline.versions import DECLOAK_VERSION

COMMANDS = {
    "Comments": [moderate.moderate, moderate.unveil, explain.explain, discover.discover],
    "Kafka": [stream.run, stream.send, stream.watch, replay.replay, demo.broker, demo.demo],
    "Review": [serve.serve, report.report, review.forget, feedback.feedback],
    "Models": [training.train, adapt.adapt, evaluate.evaluate, models.models, download.download],
}

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(reporting_errors(command))

dead_letters = typer.Typer(no_args_is_help=True, help="List dead letters, or send them again.")
dead_letters.command("list")(reporting_errors(dead.list_letters))
dead_letters.command()(reporting_errors(dead.resend))
app.add_typer(dead_letters, name="dead", rich_help_panel="Kafka")

word_lists = typer.Typer(no_args_is_help=True, help="Check a word list before you use it.")
word_lists.command()(reporting_errors(lexicon.check))
app.add_typer(word_lists, name="lexicon", rich_help_panel="Comments")

moderators = typer.Typer(no_args_is_help=True, help="Give moderators keys of their own, or revoke them.")
moderators.command("add")(reporting_errors(review.add_moderator))
moderators.command("list")(reporting_errors(review.list_moderators))
moderators.command("remove")(reporting_errors(review.remove_moderator))
app.add_typer(moderators, name="moderators", rich_help_panel="Review")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"decloak {DECLOAK_VERSION}")
        raise typer.Exit


@app.callback()
def _decloak(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Restore disguised abuse in comments (辣鸡 → 垃圾), then label them."""


def main() -> None:
    # Idle torch threads spin otherwise, which costs dearly when anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for help and tables; records are always written as UTF-8
    app(prog_name="decloak")
