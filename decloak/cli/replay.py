"""`decloak replay`."""

import asyncio
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, aclosing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import structlog
import typer
from filelock import FileLock, Timeout
from platformdirs import user_state_path

from agents.settings import CONNECTION, NEW_TOPICS, REGISTRY, TOPIC_NAME
from decloak.cli.comparing import compare_with_shadow, judging
from decloak.cli.options import takes
from decloak.cli.ranges import Offsets, Since, Until, select
from decloak.cli.shadows import checked_shadow
from decloak.cli.status import Status, complain
from decloak.files.resumable import cut_back, is_resumable, synced_size
from decloak.files.spreadsheet import CsvWriter
from decloak.files.writers import JsonLinesWriter, open_writer, output_format
from decloak.output.replay import show_comparison, showing_progress
from decloak.settings import Settings, SettingsError
from pipeline.errors import DecloakError
from pipeline.records import Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.versions import fingerprint

if TYPE_CHECKING:
    from agents.replay.checkpoint import Progress
    from agents.replay.job import Replay

log = structlog.get_logger()

SAVE_SECONDS = 1
SHAPE = ("text_field", "id_field", "value_format")


@takes(PipelineSettings, *CONNECTION, "input_topic", *SHAPE, "only", *REGISTRY, *NEW_TOPICS, "output")
def replay(
    settings: Settings,
    topic: Annotated[str | None, typer.Argument(help="The topic to read. Default: the input topic.")] = None,
    since: Since = None,
    until: Until = None,
    offsets: Offsets = None,
    to_topic: Annotated[
        str | None, typer.Option(metavar="TOPIC", help="Write verdicts to this topic.")
    ] = None,
    compare: Annotated[bool, typer.Option("--compare", help="Report changes from earlier verdicts.")] = False,
    against: Annotated[
        str | None,
        typer.Option(metavar="TOPIC_OR_FILE", help="Where those verdicts are. Default: PREFIX.labeled."),
    ] = None,
    shadow: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", callback=checked_shadow, help="Compare this shadow run's verdicts; no model runs."
        ),
    ] = None,
    changes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare, and write every changed comment here.")
    ] = None,
    share: Annotated[
        str, typer.Option(metavar="K/N", help="Take the Kth of N shares of the partitions.")
    ] = "1/1",
    name: Annotated[str | None, typer.Option(help="Stamped on each verdict as source.replay.")] = None,
    checkpoint: Annotated[Path | None, typer.Option(metavar="FILE", help="Where progress is kept.")] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Ignore an interrupted run's progress.")] = False,
) -> None:
    """Moderate a range of a topic again, and exit. After a kill, the same command carries on."""
    from agents.replay.checkpoint import load_progress
    from agents.replay.job import Replay
    from agents.topics import Topics

    topics, selection = Topics.of(settings), select(since, until, offsets, share)
    topic = topic or topics.input
    if to_topic and settings.output:
        raise SettingsError("give --to-topic or --output, not both")
    if to_topic and not re.match(TOPIC_NAME, to_topic):
        raise SettingsError("--to-topic: a topic's name holds only letters, digits, '.', '_' and '-'")
    if to_topic in (topic, topics.input, topics.candidates, topics.unveiled, topics.dead):
        raise SettingsError(f"--to-topic: {to_topic} is no place for verdicts; name another topic")
    earlier = _earlier(against) if against else topics.labeled if compare or changes or shadow else None
    _require_different_files(against=earlier, output=settings.output, changes=changes, checkpoint=checkpoint)
    if shadow and earlier:
        if to_topic or settings.output or topic != topics.input:
            raise SettingsError("--shadow makes no verdicts: give it no topic, --to-topic or --output")
        return show_comparison(
            asyncio.run(compare_with_shadow(settings, shadow, earlier, selection, changes))
        )

    deciding = settings.model_dump(mode="json", include={"broker", *SHAPE, *PipelineSettings.model_fields})
    deciding = {key: value for key, value in deciding.items() if key not in ("threads", "cache_size")}
    if settings.only:  # or else left out, so that the jobs of older checkpoints still match
        deciding["only"] = settings.only
    name = name or fingerprint(topic, since, until, offsets, deciding)
    destination = to_topic or (settings.output and settings.output.resolve())
    job = fingerprint(name, topic, since, until, offsets, deciding, selection.share, destination, earlier)
    job = fingerprint(job, changes.resolve()) if changes else job
    task = Replay(settings, Stages(settings, follow_edits=False), name, topic, to_topic, earlier)

    with ExitStack() as stack:
        progress = None
        files = [path for path in (settings.output, changes) if path]
        if (to_topic or earlier or files) and all(map(is_resumable, files)):
            checkpoint = checkpoint or user_state_path("decloak", ensure_exists=True) / f"replay-{job}.json"
            stack.enter_context(_only_user(checkpoint))
            progress = None if restart else load_progress(checkpoint, job)
        else:
            checkpoint = None
        if progress:
            log.info("resuming", replay=name, done=progress.done, total=progress.total)
        progress = progress or asyncio.run(task.plan(job, selection))
        asyncio.run(_carry_out(task, settings, progress, checkpoint, changes))
        if earlier:
            show_comparison(progress.comparison)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
    counts = progress.model_dump(include={"verdicts", "refused", "tombstones", "skipped", "lost"})
    log.info("replayed", replay=name, **counts)
    if progress.lost:
        complain(f"{progress.lost:,} offsets of the range were deleted from {topic} before they were read")
    if progress.refused or progress.lost:
        raise typer.Exit(Status.SOME_REFUSED)


def _earlier(against: str) -> str | Path:
    path = Path(against)
    return against if not path.is_file() and re.match(TOPIC_NAME, against) else path


def _require_different_files(**given: str | Path | None) -> None:
    flags: dict[Path, str] = {}
    for flag, path in given.items():
        if isinstance(path, Path) and (other := flags.setdefault(path.resolve(), flag)) != flag:
            raise SettingsError(f"--{flag} {path} would overwrite the file of --{other}; name another")


@contextmanager
def _only_user(checkpoint: Path) -> Iterator[None]:
    try:
        with FileLock(f"{checkpoint}.lock", blocking=False):
            yield
    except Timeout:
        raise DecloakError(
            "This replay is already running here: give each process its own --share."
        ) from None


async def _carry_out(
    task: "Replay", settings: Settings, progress: "Progress", checkpoint: Path | None, changes: Path | None
) -> None:
    from agents.replay.checkpoint import save_progress
    from agents.step import place
    from decloak.review.sides import published_decisions

    decisions = await published_decisions(settings) if task.against else {}
    async with aclosing(task.run(progress)) as batches:
        await anext(batches)
        with (
            judging(progress.comparison, decisions, changes, progress.changes_bytes) as judge,
            _sink(task, settings, progress) as write,
            showing_progress(progress) as show,
        ):
            if checkpoint:
                save_progress(checkpoint, progress)
            save_at = 0.0
            async for verdicts, refused, disagreements in batches:
                write(verdicts)
                progress.changes_bytes = judge(disagreements)
                for each in () if task.to_topic else refused:
                    complain(f"{place(each.source)}: {each.detail}")
                if checkpoint and time.monotonic() >= save_at:
                    save_progress(checkpoint, progress)
                    save_at = time.monotonic() + SAVE_SECONDS
                show()


@contextmanager
def _sink(
    task: "Replay", settings: Settings, progress: "Progress"
) -> Iterator[Callable[[Sequence[Verdict]], None]]:
    path, kept = settings.output, progress.output_bytes
    if path is None and (task.to_topic or task.against):
        yield lambda _: None
    elif path is None or not is_resumable(path):
        with open_writer(settings) as writer:
            yield writer.write
    else:
        is_csv = output_format(settings) == "csv"
        with cut_back(path, kept) as file:
            rows = CsvWriter(file, Verdict, resumed=bool(kept)) if is_csv else JsonLinesWriter(file)
            file.seek(0, os.SEEK_END)

            def write(verdicts: Sequence[Verdict]) -> None:
                rows.write(verdicts)
                progress.output_bytes = synced_size(file)

            yield write
