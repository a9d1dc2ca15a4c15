"""`decloak report`."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic_core import to_json

from agents.settings import CONNECTION
from decloak.cli.inputs import reading
from decloak.cli.options import takes
from decloak.cli.ranges import Offsets, Since, Until, select
from decloak.cli.status import complain
from decloak.settings import InputSettings, OutputSettings, Settings, SettingsError
from pipeline.comments import decode_json
from pipeline.errors import BadRecord, DecloakError
from pipeline.meta import meta_field
from pipeline.records import Comment, Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

if TYPE_CHECKING:
    from agents.selection import RecordSelection
    from decloak.review.report import Report

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T]*(\d\d?):(\d\d)(?::(\d\d))?)?")


@takes(
    *("author_field", "thread_field", "offender_strikes", "database"),
    *(InputSettings, OutputSettings, PipelineSettings, *CONNECTION),
)
def report(
    settings: Settings,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="Comments or verdicts; - for standard input. Default: the verdicts' topic."
        ),
    ] = None,
    time_field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Field with the time of posting. Default: the order given."),
    ] = None,
    since: Since = None,
    until: Until = None,
    offsets: Offsets = None,
) -> None:
    """List the repeat offenders and the pile-ons in a file, or in a range of the verdicts' topic."""
    from decloak.output.alerts import write_alerts
    from decloak.review.report import Report

    if not (settings.author_field or settings.thread_field):
        raise SettingsError("name the fields to report on, with --author-field, --thread-field or both")
    if file and (since or until or offsets):
        raise SettingsError(
            "--since, --until and --offsets choose part of a topic, so give no file with them"
        )
    found = Report(settings)

    def finish() -> None:
        _apply_stored_decisions(found, settings)
        for flag, name in found.missing_fields().items():
            complain(f"no comment has the field {name!r}; check --{flag.replace('_', '-')}")
        offenders, pile_ons = found.repeat_offenders(), found.pile_ons()
        write_alerts(settings, offenders, pile_ons)
        totals = {"comments": found.comments, "repeat offenders": offenders, "pile-ons": pile_ons}
        complain("; ".join(f"{name}: {len(each):,}" for name, each in totals.items()))

    if file is None:
        asyncio.run(_read_topic(found, settings, select(since, until, offsets), time_field))
        return finish()
    stages = Stages(settings)
    with reading(file, None, settings) as batches:
        for comments in batches:
            for verdict in _verdicts(comments, stages):
                found.add(verdict, _time(verdict, time_field))
        finish()  # before leaving the block, which exits if rows were refused


def _verdicts(comments: Sequence[Comment], stages: Stages) -> list[Verdict]:
    """A row that is a verdict already is taken as it is."""
    given = [_as_verdict(comment) for comment in comments]
    fresh = [_unpacked(comment) for comment, verdict in zip(comments, given, strict=True) if verdict is None]
    made = iter(stages.moderate(fresh) if fresh else ())
    return [verdict or next(made) for verdict in given]


def _as_verdict(comment: Comment) -> Verdict | None:
    if "versions" in comment.meta:
        with suppress(BadRecord):
            return Verdict.from_json(to_json(comment.meta | {"id": comment.id, "text": comment.text}))
    return None


def _unpacked(comment: Comment) -> Comment:
    """A table of verdicts holds the user's fields as JSON, in the column `meta`."""
    if isinstance(packed := comment.meta.get("meta"), str):
        with suppress(BadRecord):
            if isinstance(fields := decode_json(packed), dict):
                return replace(comment, meta=comment.meta | fields)
    return comment


def _time(verdict: Verdict, field: str | None) -> int:
    from decloak.review.items import posted_at

    if field is None:
        return posted_at(verdict)
    value = meta_field(verdict.meta, field)
    try:
        return _epoch_ms(value)
    except ValueError:
        raise DecloakError(
            f"comment {verdict.id[:80]}: {field} is {str(value)[:40]!r}, which is no time. "
            "Give the year first, as in 2026-01-31 08:00, or epoch seconds or milliseconds."
        ) from None


def _epoch_ms(value: Any) -> int:
    """01/02/2026 is refused, since it could be either of two days."""
    typed = str(value).strip()
    if re.fullmatch(r"(\d{9,10}|\d{12,13})(\.\d*)?", typed):
        return round(float(typed) * (1000 if float(typed) < 1e11 else 1))
    if parts := _YEAR_FIRST.fullmatch(typed):
        year, month, day, hour, minute, second = map(int, parts.groups("0"))
        time = datetime(year, month, day, hour, minute, second)
    else:
        time = datetime.fromisoformat(typed.upper())
    return round(time.replace(tzinfo=time.tzinfo or UTC).timestamp() * 1000)


async def _read_topic(
    found: "Report", settings: Settings, selection: "RecordSelection", time_field: str | None
) -> None:
    from agents.reading import open_reader, read_all
    from agents.topics import Topics, existing_topics
    from decloak.review.records import Decision

    topics = Topics.of(settings)
    async with open_reader(settings, topics.labeled) as reader:
        async for records in selection.read(reader):
            for record in records:
                try:
                    verdict = Verdict.from_json(record.value or b"")
                except BadRecord as fault:
                    complain(f"{topics.labeled}:{record.partition}:{record.offset}: {fault}")
                else:
                    found.add(verdict, _time(verdict, time_field))
    if topics.decisions in await existing_topics(settings):
        async for records in read_all(settings, topics.decisions):
            for record in records:
                with suppress(BadRecord):
                    decision = Decision.from_json(record.value or b"")
                    found.apply({decision.item: decision.action})


def _apply_stored_decisions(found: "Report", settings: Settings) -> None:
    from decloak.review.database import NoDatabase, open_database
    from decloak.review.decisions import standing_actions

    try:
        with open_database(settings) as database:
            found.apply(database.read(standing_actions))
    except NoDatabase as error:
        if settings.database:
            complain(f"{error} Its decisions are left out.")
