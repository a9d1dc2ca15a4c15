"""`decloak broker` and `decloak demo`."""

import asyncio
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, aclosing, suppress
from pathlib import Path
from typing import Annotated

import typer

from agents.settings import StreamSettings
from decloak.cli.options import takes
from decloak.cli.status import complain
from decloak.cli.stream import send_comments
from decloak.files.writers import open_writer
from decloak.settings import OutputSettings, Settings
from pipeline.errors import DecloakError
from pipeline.records import Comment, Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

SAMPLES = [
    "你就是个辣鸡，真是个沙比",
    "这家的辣鸡翅真好吃",
    "你这个蠢.货",
    "你這個辣雞",
    "你就是个shabi",
    "我的usb坏了",
    "你是🐷吧",
    "明天预计会下雨",
    "我是河南人",
    "you are such an 1d10t",
    "a classic assessment",
]


def _clean_up_on_signals() -> None:
    """Leave through `finally` blocks, or the broker would outlive this process."""
    for name in "SIGTERM", "SIGHUP":
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)


@takes()
def broker(
    settings: Settings,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Port on loopback; 0 takes a free one.")] = 9092,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep topics here. Default: discard them on exit.")
    ] = None,
) -> None:
    """Run a local single-node Kafka until Ctrl-C, and print its address when it is ready."""
    from agents.broker import local_broker

    _clean_up_on_signals()
    with suppress(KeyboardInterrupt), local_broker(port or None, data) as kafka:
        print(kafka.address, flush=True)
        complain(f"Kafka is ready at {kafka.address}; Ctrl-C stops it")
        while kafka.is_running():
            time.sleep(0.5)
        raise DecloakError("Kafka stopped by itself: run it with --data DIR, and see DIR/kafka.log.")


@takes(PipelineSettings, OutputSettings, "port")
def demo(
    settings: Settings,
    serve: Annotated[
        bool, typer.Option("--serve", help="Keep sample traffic coming, and serve the page until Ctrl-C.")
    ] = False,
) -> None:
    """Stream sample comments through a throwaway Kafka and the three agents."""
    from agents.broker import local_broker

    _clean_up_on_signals()
    comments = [Comment(str(number), text) for number, text in enumerate(SAMPLES, 1)]
    stages = Stages(settings)
    address = None
    with ExitStack() as stack:
        try:
            _narrate("starting a local Kafka")
            address = stack.enter_context(local_broker()).address
        except DecloakError as error:
            complain(f"{error} Running the same stages in this process instead.")
        if serve:
            return _serve(settings, address)
        if address is None:
            verdicts = stages.moderate(comments)
        else:
            _narrate("starting the match, filter and classify agents; the first run downloads the models")
            verdicts = asyncio.run(_through_kafka(StreamSettings(broker=address), stages, comments))
    with open_writer(settings) as writer:
        writer.write(verdicts)


def _serve(settings: Settings, broker: str | None) -> None:
    from decloak.demo import site

    def announce(url: object) -> None:
        print(url, flush=True)
        complain(f"the page is at {url}; Ctrl-C stops the demo and discards its data")

    _narrate("starting the server; the first run downloads the models")
    with suppress(KeyboardInterrupt):
        asyncio.run(site.run(settings, broker, announce))


def _narrate(step: str) -> None:
    if sys.stderr.isatty():
        complain(step)


async def _through_kafka(
    settings: StreamSettings, stages: Stages, comments: Sequence[Comment]
) -> list[Verdict]:
    from agents.reading import follow
    from agents.topics import Topics
    from agents.worker import Worker

    topics, worker = Topics.of(settings), Worker(settings, stages)
    verdicts: dict[str, Verdict] = {}

    def keep(value: bytes) -> None:
        verdict = Verdict.from_json(value)
        verdicts[verdict.id] = verdict
        if len(verdicts) == len(comments):
            worker.stop()

    async def gather(topic: str, each: Callable[[bytes], None]) -> None:
        await worker.ready.wait()
        async with aclosing(follow(settings, topic, last=None)) as batches:
            async for records in batches:
                for record in records:
                    each(record.value)

    await send_comments(settings, iter([comments]))
    readers = [
        asyncio.create_task(gather(topics.labeled, keep)),
        asyncio.create_task(gather(topics.dead, lambda _: worker.stop())),
    ]
    for reader in readers:
        reader.add_done_callback(lambda _: worker.stop())
    try:
        await worker.run()
    finally:
        for reader in readers:
            reader.cancel()
        await asyncio.gather(*readers, return_exceptions=True)
    if len(verdicts) < len(comments):
        raise DecloakError(
            f"Only {len(verdicts)} of {len(comments)} samples came through: see the log above."
        )
    return [verdicts[comment.id] for comment in comments]
