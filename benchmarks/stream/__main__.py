"""python -m benchmarks.stream MEASURE --data DIR --comments N [--profile P]"""

import argparse
import itertools
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from agents.broker import local_broker
from benchmarks.stream.rig import moderate, moderate_rate, streaming
from recipes import data
from tests.support.outside import DECLOAK, Kafka, wait_for

Report = dict[str, Any]

COMPARED = ("text", "unveiled", "spans", "label", "action")
LAYOUTS = {
    "one worker": [""],
    "classify apart": ["--stage match --stage filter --threads 1", "--stage classify --threads 1"],
}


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


def agreement(kafka: Kafka, folder: Path, source: Path, profile: list[str], count: int) -> Report:
    """ToxicloakCN through `decloak send` and the agents, against `decloak moderate`."""
    expected = moderate(data.c2tu(source, "ToxicloakCN", "key")[:count], profile, folder)
    with streaming(kafka, folder, profile) as stream:
        where = ["--broker", kafka.address, "--prefix", stream.prefix]
        subprocess.run([*DECLOAK, "send", str(folder / "comments.jsonl"), *where], check=True)
        wait_for(lambda: kafka.drained(stream.prefix), seconds=3600, pause=1)
    streamed = {verdict["id"]: verdict for verdict in kafka.values(f"{stream.prefix}.labeled")}
    pairs = [(verdict, streamed[verdict["id"]]) for verdict in expected if verdict["id"] in streamed]
    return {
        "arrived": len(pairs),
        "rewritten": sum(verdict["unveiled"] != verdict["text"] for verdict in expected),
        "flagged": sum(verdict["label"] != "normal" for verdict in expected),
        **{f"same {name}": sum(a[name] == b[name] for a, b in pairs) for name in COMPARED},
    }


def speed(kafka: Kafka, folder: Path, source: Path, profile: list[str], count: int) -> Report:
    """Each layout of workers, against `decloak moderate` on the same comments."""
    texts, options = repeated_to(count, distinct_texts(source)), [*profile, "--cache-size", "0"]
    from_file, first = moderate_rate(texts, options, folder)
    report: Report = {"moderate, a second": round(from_file, 1)}
    for name, workers in LAYOUTS.items():
        with streaming(kafka, folder, *([*options, *own.split()] for own in workers)) as stream:
            stream.rate(texts[:first])
            cpu_before = stream.cpu_seconds()
            streamed = stream.rate(texts[first:])
            cpu = stream.cpu_seconds() - cpu_before
            centiles = statistics.quantiles(stream.latencies(texts[: count // 2], streamed / 2), n=100)
        report[name] = {
            "a second": round(streamed, 1),
            "ratio": round(streamed / from_file, 2),
            "CPU ms a comment": round(1000 * cpu / (count - first), 2),
            "p50 ms at half of that rate": round(1000 * centiles[49]),
            "p99 ms": round(1000 * centiles[98]),
        }
    return report


def scaling(kafka: Kafka, folder: Path, source: Path, profile: list[str], count: int) -> Report:
    """One and two workers, each with one thread and pinned to a core of its own."""
    texts, options = (
        repeated_to(count, distinct_texts(source)),
        [*profile, "--cache-size", "0", "--threads", "1"],
    )
    rates = []
    for workers in 1, 2:
        with streaming(kafka, folder, *[options] * workers) as stream:
            for worker, core in zip(stream.workers, psutil.Process().cpu_affinity(), strict=False):
                for thread in psutil.Process(worker.process.pid).threads():
                    os.sched_setaffinity(thread.id, {core})
            stream.rate(texts[: count // 10])
            rates.append(stream.rate(texts))
    return {"one": round(rates[0], 1), "two": round(rates[1], 1), "ratio": round(rates[1] / rates[0], 2)}


def backlog(kafka: Kafka, folder: Path, source: Path, profile: list[str], count: int) -> Report:
    """A worker's own memory at each tenth of a backlog. To save time, nine in ten are repeats."""
    texts, rng = repeated_to(count // 10 + 100, distinct_texts(source)), random.Random(0)
    kafka.create("backlog", 6)
    kafka.send("backlog", ({"text": texts[rng.randrange(100) if n % 10 else n // 10]} for n in range(count)))
    with streaming(kafka, folder, profile, prefix="backlog") as stream:
        worker, memory, began = psutil.Process(stream.workers[0].process.pid), [], time.monotonic()
        for tenth in range(1, 11):
            while kafka.size("backlog.labeled") < count * tenth // 10:
                time.sleep(1)
            held = worker.memory_info()
            memory.append((held.rss - held.shared) >> 20)  # the kernel drops libraries' pages as it likes
            print(f"{tenth}/10: {memory[-1]} MB", file=sys.stderr)
    return {"MB at each tenth": memory, "seconds": round(time.monotonic() - began)}


def main() -> None:
    measures = {each.__name__: each for each in (agreement, speed, scaling, backlog)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--profile", default="balanced")
    parser.add_argument("--comments", type=int, required=True)
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the broker and workers are stopped
    with local_broker() as broker, tempfile.TemporaryDirectory() as folder:
        profile = ["--profile", given.profile]
        report = measures[given.measure](
            Kafka(broker.address), Path(folder), given.data, profile, given.comments
        )
    print(json.dumps({"profile": given.profile, "comments": given.comments, **report}, indent=2))


main()
