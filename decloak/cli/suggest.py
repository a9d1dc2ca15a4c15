"""`decloak adapt --suggest`."""

from collections.abc import Sequence
from pathlib import Path

import orjson

from decloak.cli.status import complain
from decloak.files.spreadsheet import write_header, write_rows
from decloak.files.writers import open_output, output_format
from decloak.settings import Settings, SettingsError
from pipeline.classifying.examples import Example
from pipeline.stages import Stages


def suggest_comments(
    settings: Settings, examples: Sequence[Example], stored: bool, count: int, output: Path | None
) -> None:
    """Write rows with an empty `label`, which `adapt` reads once it is filled in."""
    if output and output.exists():
        raise SettingsError(f"--output {output} already exists, and may hold labels; name a new file")
    is_table = output_format(settings.model_copy(update={"output": output})) == "csv"
    from pipeline.training.checked_adaptation import MOST_TRAFFIC, drawn, moderated
    from pipeline.training.suggestions import most_worth_labelling

    ids: dict[str, str | None] = {each.text: None for each in examples}
    labelled = {each.text for each in examples if each.votes}
    if stored:
        from decloak.review.database import open_database
        from decloak.review.examples import waiting_comments

        with open_database(settings) as database:
            ids |= {each.text: each.id for each in database.read(waiting_comments)}
    pool = drawn(
        [Example(text) for text in ids if text not in labelled], max(5 * MOST_TRAFFIC, count), seed=0
    )
    chosen = [pool[at].text for at in most_worth_labelling(moderated(pool, Stages(settings)), count)]
    rows = [({"id": ids[text]} if stored else {}) | {"text": text, "label": None} for text in chosen]
    if rows:
        with open_output(output) as stream:
            if is_table:
                write_header(stream, list(rows[0]))
                write_rows(stream, (row.values() for row in rows))
            else:
                stream.writelines(orjson.dumps(row) + b"\n" for row in rows)
    complain(f"Picked {len(rows):,} of {len(pool):,} unlabelled comments.")
