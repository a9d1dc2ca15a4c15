"""`decloak discover`."""

import asyncio
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, aclosing, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.settings import CONNECTION, REGISTRY
from decloak.cli.inputs import FileArgument, reading
from decloak.cli.options import takes
from decloak.cli.ranges import Offsets, Since, Until, select
from decloak.cli.status import Status, complain
from decloak.files.writers import output_format
from decloak.output.proposals import write_proposals
from decloak.output.replay import showing_progress
from decloak.settings import InputSettings, OutputSettings, Settings, SettingsError
from pipeline.errors import DecloakError
from pipeline.records import Verdict
from pipeline.settings import PROFILES, PipelineSettings
from pipeline.stages import Stages

if TYPE_CHECKING:
    from agents.selection import RecordSelection
    from decloak.review.database import Database

JUDGING = [name for name in PipelineSettings.model_fields if name != "profile"]
TOPIC = (*CONNECTION, "input_topic", "value_format", "only", *REGISTRY)
Profile = Annotated[
    str, typer.Option(metavar="VALUE", help="The profile that scores the comments, whatever workers use.")
]


@takes(*JUDGING, InputSettings, OutputSettings, "database", "author_field", *TOPIC)
def discover(
    settings: Settings,
    file: FileArgument = None,
    topic: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read a topic. A range alone reads the input topic.")
    ] = None,
    since: Since = None,
    until: Until = None,
    offsets: Offsets = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="Most words to propose.")] = 50,
    store: Annotated[
        bool, typer.Option(help="Put the proposals in the review database, for the page.")
    ] = True,
    profile: Profile = "fast",
) -> None:
    """Propose slang and disguises that the lexicon lacks, best first. It needs no labels."""
    from decloak.discover import Proposer, SiteKnowledge
    from decloak.review import proposals

    from_topic = bool(topic or since or until or offsets)
    if from_topic and file:
        raise SettingsError("give a file or a range of a topic, not both")
    if profile.lower() not in PROFILES:
        raise SettingsError(f"--profile: should be one of {', '.join(PROFILES)}")
    _check_output(settings, file)
    selection = select(since, until, offsets) if from_topic else None
    stages, incomplete = Stages(settings.model_copy(update={"profile": profile.lower()})), False
    with ExitStack() as stack:
        database = _database(settings, store, stack)
        known = database.read(SiteKnowledge.stored) if database else SiteKnowledge()
        proposer = stack.enter_context(closing(Proposer(settings, known)))
        if selection:
            incomplete = asyncio.run(_read_topic(settings, stages, topic, selection, proposer.add))
        else:  # leaving this block with refused rows exits, so it is left last
            for batch in stack.enter_context(reading(file, None, settings)):
                proposer.add(stages.moderate(batch))
        words = proposer.words(top)
        try:
            if database and store:
                database.write(proposals.add, words)
        finally:
            write_proposals([*(proposal for proposal, _ in words), *known.allow_phrases], settings)
        kept = f"; the page lists them from {database.name}" if database and store and words else ""
        complain(f"{len(words)} words proposed from {proposer.comments:,} comments{kept}")
    if incomplete:
        raise typer.Exit(Status.SOME_REFUSED)


def _check_output(settings: Settings, file: Path | None) -> None:
    """Before the work, which may take many minutes."""
    output_format(settings)
    if not (output := settings.output):
        return
    if file and file.exists() and output.exists() and output.samefile(file):
        raise SettingsError(f"--output {output} would overwrite the input; name another file")
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise DecloakError(f"{output}: cannot be written")


def _database(settings: Settings, create: bool, stack: ExitStack) -> "Database | None":
    """A command that never asked for a database goes on where it cannot write one."""
    from decloak.review.database import DatabaseError, NoDatabase, open_database

    try:
        return stack.enter_context(open_database(settings, create=create))
    except NoDatabase:
        return None
    except DatabaseError as error:
        if settings.database:
            raise
        complain(f"{error}; the proposals will not be stored")
        return None


async def _read_topic(
    settings: Settings,
    stages: Stages,
    topic: str | None,
    selection: "RecordSelection",
    take: Callable[[Sequence[Verdict]], None],
) -> bool:
    """Whether some of the range could not be read."""
    from agents.replay.job import Replay
    from agents.step import place
    from agents.topics import Topics

    task = Replay(settings, stages, "discover", topic or Topics.of(settings).input)
    progress = await task.plan("discover", selection)
    with showing_progress(progress) as show:
        async with aclosing(task.run(progress)) as batches:
            async for batch in batches:
                await asyncio.to_thread(take, batch.verdicts)
                for each in batch.refused:
                    complain(f"{place(each.source)}: {each.detail}")
                show()
    if progress.lost:
        complain(
            f"{progress.lost:,} offsets of the range were deleted from {task.topic} before they were read"
        )
    return bool(progress.refused or progress.lost)
