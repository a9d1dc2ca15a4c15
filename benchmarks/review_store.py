"""The review store with a million items waiting: how fast it follows Kafka, and how soon it answers."""

import argparse
import itertools
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import httpx
import psutil

from agents.broker import local_broker
from agents.broker.java import free_port
from benchmarks.results import publish
from decloak.review import counts
from pipeline.records import Verdict
from tests.support.outside import DECLOAK, Kafka, wait_for
from tests.support.postgres import Postgres, postgres_binaries
from tests.support.review import Review
from tests.support.verdicts import CLOAKED, verdict

FILL_BATCH = 5000
ASKED = 100
_numbers = itertools.count()


def traffic(flagged: float, context: bool = True) -> Iterator[Verdict]:
    """Random ids, which cost an index the most, from 200,000 authors in 500 threads."""
    draw = random.Random(next(_numbers))
    while True:
        action = "review" if draw.random() < flagged else "allow"
        abuse = round(draw.uniform(0.4, 0.85), 4) if action == "review" else 0.02
        own = (
            {"author": f"u{draw.randrange(200_000)}", "thread": f"t{draw.randrange(500)}"} if context else {}
        )
        language = "en" if draw.random() < 0.001 else "zh"
        yield verdict(f"{draw.getrandbits(64):x}", action, abuse, language=language, **CLOAKED, **own)


def spread(seconds: list[float]) -> str:
    return f"{statistics.median(seconds) * 1000:.0f} / {statistics.quantiles(seconds, n=20)[-1] * 1000:.0f}"


def timed(ask: Callable[[], httpx.Response], seconds: list[float]) -> httpx.Response:
    started = time.perf_counter()
    response = ask().raise_for_status()
    seconds.append(time.perf_counter() - started)
    return response


def latencies(api: httpx.Client) -> dict[str, str]:
    deep = api.get("/v1/queue", params={"offset": 100_000}).json()["next"] or ""
    asks = {
        "a page of 50": partial(api.get, "/v1/queue"),
        "a page 100,000 items in": partial(api.get, "/v1/queue", params={"after": deep}),
        "a page of a rare language": partial(api.get, "/v1/queue?language=en"),
        "a page of one thread": partial(api.get, "/v1/queue?thread=t7"),
        "the page's counts": partial(api.get, "/internal/status"),
    }
    taken: dict[str, list[float]] = {name: [] for name in (*asks, "a claim", "a decision")}
    for _ in range(ASKED):
        for name, ask in asks.items():
            timed(ask, taken[name])
        item = timed(partial(api.post, "/v1/queue/claim"), taken["a claim"]).json()["item"]
        timed(partial(api.post, "/v1/decisions", json={"item": item, "action": "block"}), taken["a decision"])
    return {f"{name}, ms (median / p95)": spread(seconds) for name, seconds in taken.items()}


def cpu_seconds(processes: list[psutil.Process]) -> float:
    total = 0.0
    for process in [each for parent in processes for each in (parent, *parent.children())]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # with children that have ended
    return total


def measure(
    url: str, kafka: Kafka, prefix: str, items: int, streamed: int, others: list[psutil.Process]
) -> dict[str, str]:
    with ExitStack() as stack:
        review, waiting = stack.enter_context(closing(Review(url))), traffic(1)
        for _ in range(items // FILL_BATCH):
            review.write(review.intake.add, list(itertools.islice(waiting, FILL_BATCH)))
        kafka.create(f"{prefix}.labeled", 6)
        port, fields = free_port(), ["--author-field", "author", "--thread-field", "thread"]
        options = [
            "--profile",
            "fast",
            "--port",
            str(port),
            "--database",
            url,
            "--log-level",
            "warning",
            *fields,
        ]
        server = stack.enter_context(
            subprocess.Popen([*DECLOAK, "serve", "--broker", kafka.address, "--prefix", prefix, *options])
        )
        stack.callback(server.terminate)
        api = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120)
        )

        def caught_up() -> bool:
            with suppress(httpx.TransportError):
                return not api.get("/internal/status").json()["progress"]["unpublished"]
            return False

        def seen() -> int:
            return sum(n for name, n in review.read(counts.since, 0).items() if name.startswith("verdicts:"))

        wait_for(caught_up, seconds=3600, pause=1)
        figures, processes = latencies(api), [psutil.Process(server.pid), *others]
        for name, flagged in (("10% flagged", 0.1), ("all flagged", 1.0)):
            records = [each.to_json() for each in itertools.islice(traffic(flagged), streamed)]
            goal, claims = seen() + streamed, list[float]()
            started, cpu = time.perf_counter(), cpu_seconds(processes)
            kafka.send(f"{prefix}.labeled", records)
            while seen() < goal:
                timed(partial(api.post, "/v1/queue/claim"), claims)
                time.sleep(0.2)
            rates = streamed / (time.perf_counter() - started), streamed / (cpu_seconds(processes) - cpu)
            figures[f"verdicts a second, {name} (by the clock / by CPU time)"] = "{:,.0f} / {:,.0f}".format(
                *rates
            )
            figures[f"a claim during that backlog, {name}, ms (median / p95)"] = spread(claims)
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--streamed", type=int, default=40_000)
    options = parser.parse_args()
    if not (binaries := postgres_binaries()):
        raise SystemExit("install PostgreSQL first")
    with (
        local_broker() as broker,
        tempfile.TemporaryDirectory() as folder,
        closing(Postgres(binaries)) as postgres,
    ):
        kafka, sizes = Kafka(broker.address), (options.items, options.streamed)
        first = measure(f"sqlite:///{Path(folder) / 'review.sqlite3'}", kafka, "first", *sizes, [])
        postgres.start()
        second = measure(postgres.new_database(), kafka, "second", *sizes, [psutil.Process(postgres.pid)])
    header = f"with {options.items:,} items waiting", "SQLite", "PostgreSQL"
    publish("review-store", header, ([name, first[name], second[name]] for name in first))


if __name__ == "__main__":
    main()
