"""`decloak feedback`."""

import asyncio
from typing import Annotated

import orjson
import typer

from agents.settings import CONNECTION
from decloak.cli.options import takes
from decloak.cli.status import complain
from decloak.files.spreadsheet import write_header, write_rows
from decloak.files.writers import open_output, output_format
from decloak.settings import Settings


@takes(*CONNECTION, "database", "output")
def feedback(
    settings: Settings,
    rewrites: Annotated[
        bool, typer.Option("--rewrites", help="Export the rejected rewrites instead.")
    ] = False,
    stored: Annotated[
        bool, typer.Option("--stored", help="Read the review database instead of Kafka.")
    ] = False,
) -> None:
    """Export moderators' corrected labels, in the form that `decloak adapt` reads."""
    from decloak.feedback import labelled_rows, read_feedback, rejected_rows
    from decloak.review import corrections
    from decloak.review.database import open_database

    if stored:
        with open_database(settings) as database:
            found = database.read(corrections.stored)
    else:
        found = asyncio.run(read_feedback(settings))
    rows = (rejected_rows if rewrites else labelled_rows)(found)
    with open_output(settings.output) as stream:
        if rows and output_format(settings) == "csv":
            write_header(stream, list(rows[0]))
            write_rows(stream, (row.values() for row in rows))
        else:
            stream.writelines(orjson.dumps(row) + b"\n" for row in rows)
    if not rows:
        complain(f"no {'rejected rewrites' if rewrites else 'corrected labels'} have been sent yet")
