"""python -m benchmarks.delivery [--comments N] [--turns N]: what exactly-once costs, on three brokers."""

import argparse
import itertools
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from confluent_kafka import Consumer

from benchmarks.results import publish
from benchmarks.stream.rig import RunningStream, streaming
from tests.support.cluster import Cluster
from tests.support.faults.workload import KEYS, numbered_text
from tests.support.outside import STAGES, Kafka

MODES = "at-least-once", "exactly-once"
LAYOUTS: dict[str, list[list[str]]] = {
    "one worker": [[]],
    "a worker a stage": [["--stage", stage] for stage in STAGES],
}


def seconds_to_drain(stream: RunningStream, verdicts: Consumer, numbers: Iterator[int], count: int) -> float:
    """From before the first is sent until the last verdict can be read as committed."""
    sent = [
        ({"text": numbered_text(n)}, {"key": f"user{n % KEYS}"}) for n in itertools.islice(numbers, count)
    ]
    began = time.monotonic()
    stream.kafka.send(stream.prefix, sent)
    while count:
        count -= len(verdicts.consume(count, 0.1))
    return time.monotonic() - began


def compare(kafka: Kafka, folder: Path, workers: Sequence[list[str]], comments: int, turns: int) -> list[str]:
    """The modes take turns, in changing order, so that a drift in the machine's speed falls on both."""
    numbers, seconds, cpu = itertools.count(), dict.fromkeys(MODES, 0.0), dict.fromkeys(MODES, 0.0)
    with ExitStack() as stack:
        streams, readers = {}, {}
        for mode in MODES:
            options = ["--profile", "fast", "--cache-size", "0", "--delivery", mode]
            streams[mode] = stack.enter_context(streaming(kafka, folder, *(options + own for own in workers)))
            readers[mode] = stack.enter_context(closing(kafka.consumer(f"{streams[mode].prefix}.labeled")))
            seconds_to_drain(streams[mode], readers[mode], numbers, comments // 4)
        for turn in range(turns):
            for mode in MODES[:: -1 if turn % 2 else 1]:
                cpu[mode] -= streams[mode].cpu_seconds()
                seconds[mode] += seconds_to_drain(streams[mode], readers[mode], numbers, comments)
                cpu[mode] += streams[mode].cpu_seconds()
    total = comments * turns
    return [
        *(f"{total / seconds[mode]:,.0f}" for mode in MODES),
        f"{seconds['at-least-once'] / seconds['exactly-once']:.2f}",
        *(f"{1000 * cpu[mode] / total:.2f}" for mode in MODES),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comments", type=int, default=8000, help="in each turn")
    parser.add_argument("--turns", type=int, default=4)
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the brokers and workers are stopped
    with closing(Cluster()) as cluster, tempfile.TemporaryDirectory() as folder:
        cluster.start()
        kafka = Kafka(cluster.address)
        rows = [
            [name, *compare(kafka, Path(folder), workers, given.comments, given.turns)]
            for name, workers in LAYOUTS.items()
        ]
    rates, costs = ([f"{mode}, {unit}" for mode in MODES] for unit in ("a second", "workers' CPU ms each"))
    publish("delivery", ["workers", *rates, "ratio", *costs], rows)


main()
