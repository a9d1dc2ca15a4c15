"""`decloak moderators` and `decloak forget`."""

import sys
from datetime import UTC, datetime
from typing import Annotated

import orjson
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from decloak.cli.options import takes
from decloak.cli.status import complain
from decloak.review.settings import DATABASE
from decloak.settings import Settings, SettingsError

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that their decisions will carry.")]


@takes(*DATABASE)
def add_moderator(settings: Settings, name: Name) -> None:
    """Give a moderator a key, and print it. It cannot be shown again."""
    from decloak.review import moderators
    from decloak.review.database import open_database

    with open_database(settings, create=True) as database:
        print(database.write(moderators.add, name), flush=True)
        complain(f"added {name} to {database.name}; hand them this key, which is shown only once")


@takes(*DATABASE)
def list_moderators(settings: Settings) -> None:
    """Show who has a key."""
    from decloak.review import moderators
    from decloak.review.database import open_database

    with open_database(settings, create=True) as database:
        listed = database.read(moderators.listed)
    if not listed:
        complain(f"no moderator has a key in {database.name}")
    elif sys.stdout.isatty():
        table = Table("name", "added", box=None, pad_edge=False)
        for each in listed:
            table.add_row(Text(each["name"]), f"{datetime.fromtimestamp(each['added_at'] / 1000, UTC):%F}")
        Console().print(table)
    else:
        sys.stdout.buffer.writelines(orjson.dumps(each) + b"\n" for each in listed)


@takes(*DATABASE)
def remove_moderator(settings: Settings, name: Name) -> None:
    """Revoke a moderator's key, on running servers too. Their decisions stay."""
    from decloak.review import moderators
    from decloak.review.database import open_database

    with open_database(settings) as database:
        database.write(moderators.remove, name)
        left = database.read(moderators.any_moderators)
    complain(f"removed {name}" + ("" if left else "; with no keys left, a server on loopback asks for none"))


@takes(*DATABASE, "offender_strikes", "offender_days")
def forget(
    settings: Settings,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Comments to erase.")] = None,
    comment: Annotated[
        list[str] | None, typer.Option("--id", "--comment", metavar="ID", help="The same; repeatable.")
    ] = None,
    author: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Erase all of an author's comments; repeatable.")
    ] = None,
) -> None:
    """Erase comments from the review database, with their decisions, appeals and corrections."""
    from decloak.review import erasure
    from decloak.review.database import open_database

    wanted: dict[erasure.Subject, list[str]] = {
        "comment": [*(ids or ()), *(comment or ())],
        "author": author or [],
    }
    names = [name for each in wanted.values() for name in each]
    if not names or not all(name.strip() for name in names):
        raise SettingsError("say what to erase: a comment's id, or --author NAME")
    with open_database(settings) as database:
        for subject, each in wanted.items():
            for name in each:
                erased = 0
                while count := database.write(erasure.forget, subject, name, settings):
                    erased += count
                complain(f"{subject} {name}: erased {erased:,} stored texts from {database.name}")
        database.clear_log()
