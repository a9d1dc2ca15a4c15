"""The command line. Commands import their heavy parts when they run, so that `--help` is quick."""

from typing import Annotated

import typer

from decloak.cli import moderate
from decloak.cli.status import reporting_errors
from pipeline.versions import DECLOAK_VERSION

COMMANDS = {
    "Comments": [moderate.moderate, moderate.unveil],
}

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown"
)
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(reporting_errors(command))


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
    app(prog_name="decloak")
