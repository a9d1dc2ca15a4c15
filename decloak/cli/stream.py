"""`decloak run`, `send` and `watch`."""

import asyncio
import os
import signal
from collections.abc import Iterator, Sequence
from contextlib import aclosing, suppress
from enum import StrEnum
from typing import Annotated

import structlog
import typer
from pydantic_core import to_json

from agents.settings import CONNECTION, NEW_TOPICS, StreamSettings
from decloak.cli.inputs import FileArgument, TextOption, reading
from decloak.cli.options import takes
from decloak.cli.shadows import Shadow, checked_shadow
from decloak.cli.status import Status, complain
from decloak.files.writers import open_writer
from decloak.settings import InputSettings, OutputSettings, Settings
from pipeline.errors import BadRecord, DecloakError
from pipeline.records import Comment, Verdict
from pipeline.reloading import ModelReloader
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

log = structlog.get_logger()


class Stage(StrEnum):
    match = "match"
    filter = "filter"
    classify = "classify"


@takes(PipelineSettings, StreamSettings)
def run(
    settings: Settings,
    stage: Annotated[
        list[Stage] | None,
        typer.Option(case_sensitive=False, help="A stage to run; repeatable. Default: all three."),
    ] = None,
    shadow: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            callback=checked_shadow,
            help="Try these settings beside the live agents, in other groups and into PREFIX.shadow.NAME.",
        ),
    ] = None,
) -> None:
    """Run the agents until SIGTERM or Ctrl-C, which finish the batch in hand."""
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, _nothing_to_drain)
    from agents.worker import Worker

    stages = Stages(settings.for_small_batches())
    worker = Worker(settings.for_shadow(shadow) if shadow else settings, stages, stage or list(Stage))
    reloader = ModelReloader(stages)

    def is_held_up() -> bool:
        reloader.stop(1)
        return worker.left_work_behind or reloader.is_alive()

    async def work() -> None:
        for number in signal.SIGTERM, signal.SIGINT:
            asyncio.get_running_loop().add_signal_handler(number, worker.stop)
        reloader.start()
        # An ordinary exit would wait on a download, a hung device or a broker that is gone.
        try:
            await worker.run()
        except DecloakError as error:
            if is_held_up():
                complain(error)
                os._exit(Status.FAILED)
            raise
        if is_held_up():
            os._exit(0)

    asyncio.run(work())


def _nothing_to_drain(*_: object) -> None:
    raise SystemExit(0)


@takes(*CONNECTION, "input_topic", *NEW_TOPICS, InputSettings)
def send(settings: Settings, file: FileArgument = None, text: TextOption = None) -> None:
    """Put comments on the input topic, as JSON with `id`, `text` and the file's other fields."""
    with reading(file, text, settings) as batches:
        too_large = asyncio.run(send_comments(settings, batches))
    if too_large:
        raise typer.Exit(Status.SOME_REFUSED)


async def send_comments(settings: StreamSettings, batches: Iterator[Sequence[Comment]]) -> int:
    """Return how many were too large to send."""
    from agents.outbox import Outgoing, open_outbox
    from agents.topics import Topics, create_topics

    topic, sent, too_large = Topics.of(settings).input, 0, 0
    await create_topics(settings, [topic])
    async with open_outbox(settings) as outbox:
        for comments in batches:
            records = {Outgoing(topic, to_json(c.meta | {"id": c.id, "text": c.text})): c for c in comments}
            refused = await outbox.send(list(records))
            for record in refused:
                complain(f"comment {records[record].id}: {record.size:,} bytes is too large for {topic}")
            sent, too_large = sent + len(records) - len(refused), too_large + len(refused)
    log.info("sent", topic=topic, comments=sent)
    return too_large


@takes(*CONNECTION, *NEW_TOPICS, OutputSettings)
def watch(
    settings: Settings,
    last: Annotated[
        int, typer.Option(min=0, metavar="N", help="Earlier verdicts to show, a partition.")
    ] = 10,
    from_start: Annotated[bool, typer.Option("--from-start", help="Show every earlier verdict.")] = False,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Exit after so many verdicts.")
    ] = None,
    shadow: Shadow = None,
) -> None:
    """Show verdicts as they arrive. It joins no group and commits nothing."""
    from agents.reading import follow
    from agents.topics import create_topics

    async def show(topic: str) -> None:
        await create_topics(settings, [topic])
        log.info("watching", topic=topic)
        shown = 0
        with open_writer(settings) as writer:
            async with aclosing(follow(settings, topic, None if from_start else last)) as batches:
                async for records in batches:
                    verdicts = []
                    for record in records:
                        try:
                            verdicts.append(Verdict.from_json(record.value or b""))
                        except BadRecord as fault:
                            complain(f"{topic}:{record.partition}:{record.offset}: {fault}")
                    writer.write(verdicts[: count and count - shown])
                    shown += len(verdicts)
                    if count and shown >= count:
                        return

    with suppress(KeyboardInterrupt):
        asyncio.run(show((settings.for_shadow(shadow) if shadow else settings).labeled_topic))
