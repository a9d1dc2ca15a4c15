"""python -m benchmarks.stream MEASURE --data DIR --comments N [--profile P] [--release DIR]"""

import argparse
import itertools
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil

from agents.broker import local_broker
from benchmarks.results import kept_rows, publish
from benchmarks.stream.rig import moderate, moderate_rate, streaming
from recipes import data
from tests.support.outside import DECLOAK, Kafka, wait_for

COMPARED = ("text", "unveiled", "spans", "label", "action")
LAYOUTS = {"one": [""], "classify apart": ["--stage match --stage filter", "--stage classify"]}
CPU_COLUMN = "CPU ms a comment"
NEW_EVERY = 5  # under a backlog; the rest are repeats, to save time


@dataclass(frozen=True)
class Setup:
    kafka: Kafka
    folder: Path
    data: Path
    profile: str
    count: int
    release: Path | None

    @property
    def uncached(self) -> list[str]:
        return ["--profile", self.profile, "--cache-size", "0", "--threads", "1"]


def distinct_texts(folder: Path) -> list[str]:
    """Everyday comments, and cloaked ToxicloakCN and COLD comments, shuffled together."""
    cloaked = [text for name in data.C2TU_SETS for text in data.c2tu(folder, name, "key")]
    texts = list(dict.fromkeys([*data.everyday(folder), *cloaked]))
    random.Random(0).shuffle(texts)
    return texts


def repeated_to(count: int, texts: list[str]) -> list[str]:
    """Later rounds get a number, so that every text stays distinct."""
    rounds = (f"{text} {turn}" if turn else text for turn in itertools.count() for text in texts)
    return list(itertools.islice(rounds, count))


def agreement(setup: Setup) -> None:
    """ToxicloakCN through `decloak send` and the agents, against `decloak moderate`."""
    kafka, folder, profile = setup.kafka, setup.folder, ["--profile", setup.profile]
    expected = moderate(data.c2tu(setup.data, "ToxicloakCN", "key")[: setup.count], profile, folder)
    with streaming(kafka, folder, profile) as stream:
        where = ["--broker", kafka.address, "--prefix", stream.prefix]
        subprocess.run([*DECLOAK, "send", str(folder / "comments.jsonl"), *where], check=True)
        wait_for(lambda: kafka.drained(stream.prefix), seconds=3600, pause=1)
    streamed = {verdict["id"]: verdict for verdict in kafka.values(f"{stream.prefix}.labeled")}
    pairs = [(verdict, streamed[verdict["id"]]) for verdict in expected if verdict["id"] in streamed]
    counts = {
        "sent": len(expected),
        "rewritten": sum(verdict["unveiled"] != verdict["text"] for verdict in expected),
        "flagged": sum(verdict["label"] != "normal" for verdict in expected),
        "arrived": len(pairs),
        **{f"same `{name}`": sum(a[name] == b[name] for a, b in pairs) for name in COMPARED},
    }
    publish("stream-agreement", ["profile", *counts], [[f"`{setup.profile}`", *counts.values()]])


def speed(setup: Setup) -> None:
    """Each layout of workers, and one worker of the release, against `decloak moderate`."""
    texts = repeated_to(setup.count, distinct_texts(setup.data))
    from_file, first = moderate_rate(texts, setup.uncached, setup.folder)
    runs = [(name, workers, None) for name, workers in LAYOUTS.items()]
    released = [("one, of the release", [""], setup.release)] if setup.release else []
    rows = []
    for name, workers, checkout in [*runs, *released]:
        options = [[*setup.uncached, *own.split()] for own in workers]
        with streaming(setup.kafka, setup.folder, *options, checkout=checkout) as stream:
            stream.rate(texts[:first])
            cpu_before = stream.cpu_seconds()
            rate = stream.rate(texts[first:])
            cpu = (stream.cpu_seconds() - cpu_before) / (setup.count - first)
            centiles = statistics.quantiles(stream.latencies(texts[: setup.count // 2], rate / 2), n=100)
        delays = [f"{1000 * centiles[each]:,.0f}" for each in (49, 98)]
        rows.append([name, f"{rate:,.0f}", f"{rate / from_file:.2f}", f"{1000 * cpu:.2f}", *delays])
    header = [f"`{setup.profile}` workers", "a second", "ratio to `moderate`", CPU_COLUMN, "p50 ms", "p99 ms"]
    publish(f"stream-{setup.profile}", header, rows)
    publish_sizing()


def publish_sizing() -> None:
    """Cores for even traffic at half of capacity, from one worker's CPU time in each measured profile."""
    measured = {profile: kept_rows(f"stream-{profile}") for profile in ("fast", "balanced")}
    costs = {profile: float(rows[0][CPU_COLUMN]) / 1000 for profile, rows in measured.items() if rows}
    rates = {f"{daily:,}": daily / 86_400 for daily in (10**6, 10**7, 10**8, 10**9)}
    publish(
        "sizing",
        ["comments a day", "a second", *(f"cores, `{profile}`" for profile in costs)],
        [
            [daily, f"{rate:,.0f}", *(math.ceil(2 * rate * cost) for cost in costs.values())]
            for daily, rate in rates.items()
        ],
    )


def scaling(setup: Setup) -> None:
    """One and two workers, each with one thread and pinned to a core of its own."""
    texts, rates = repeated_to(setup.count, distinct_texts(setup.data)), []
    for workers in 1, 2:
        with streaming(setup.kafka, setup.folder, *[setup.uncached] * workers) as stream:
            for worker, core in zip(stream.workers, psutil.Process().cpu_affinity(), strict=False):
                for thread in psutil.Process(worker.process.pid).threads():
                    os.sched_setaffinity(thread.id, {core})
            stream.rate(texts[: setup.count // 10])
            rates.append(stream.rate(texts))
    row = [f"`{setup.profile}`", *(f"{rate:,.0f}" for rate in rates), f"{rates[1] / rates[0]:.2f}"]
    publish("scaling", ["profile", "one worker, a second", "two", "ratio"], [row])


def backlog(setup: Setup) -> None:
    """A worker's own memory at each tenth of a backlog."""
    kafka, count, rng = setup.kafka, setup.count, random.Random(0)
    texts = repeated_to(count // NEW_EVERY + 100, distinct_texts(setup.data))
    chosen = (rng.randrange(100) if number % NEW_EVERY else number // NEW_EVERY for number in range(count))
    kafka.create("backlog", 6)
    kafka.send("backlog", ({"text": texts[each]} for each in chosen))
    goals, memory = [count * tenth // 10 for tenth in range(1, 11)], []
    with streaming(kafka, setup.folder, ["--profile", setup.profile], prefix="backlog") as stream:
        worker = psutil.Process(stream.workers[0].process.pid)
        for goal in goals:
            wait_for(lambda: kafka.size("backlog.labeled") >= goal, seconds=3600, pause=1)  # noqa: B023
            held = worker.memory_info()
            memory.append((held.rss - held.shared) >> 20)  # the kernel drops libraries' pages as it likes
            print(f"{goal:,}: {memory[-1]} MB", file=sys.stderr)
    growth = f"{max(memory) / memory[0] - 1:.1%}"
    header = ["thousands finished", *(f"{goal / 1000:,g}" for goal in goals), "most growth"]
    publish("backlog", header, [[f"MB, `{setup.profile}`", *memory, growth]])


def main() -> None:
    measures = {each.__name__: each for each in (agreement, speed, scaling, backlog)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--profile", default="balanced")
    parser.add_argument("--comments", type=int, required=True)
    parser.add_argument("--release", type=Path, help="a checkout of the release, for `speed` to run too")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the broker and workers are stopped
    with local_broker() as broker, tempfile.TemporaryDirectory() as folder:
        kafka = Kafka(broker.address)
        setup = Setup(kafka, Path(folder), given.data, given.profile, given.comments, given.release)
        measures[given.measure](setup)


main()
