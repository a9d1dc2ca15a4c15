"""The review store with a million items waiting: how fast it follows Kafka, and how soon it answers."""

import argparse
import itertools
import random
import signal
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
from sqlalchemy import Connection, text

from agents.broker import local_broker
from agents.broker.java import free_port
from benchmarks.results import publish
from decloak.review import counts
from pipeline.records import Verdict
from tests.support.outside import DECLOAK, Kafka, wait_for
from tests.support.postgres import Postgres, postgres_binaries
from tests.support.review import Review
from tests.support.verdicts import CLOAKED, verdict

SEED_ITEMS = 10_000
AUTHORS, THREADS = 200_000, 500
ASKED = 40
SERVER = "--profile", "fast", "--log-level", "warning", "--author-field", "author", "--thread-field", "thread"

_COPY_ITEMS = text(f"""
    INSERT INTO items
          (number, key, comment_id, author, thread, posted_at, stored_at, touched_at, action, strike, verdict)
    SELECT number + :shift, key || :shift, comment_id || :shift, 'u' || ((number + :shift) % {AUTHORS}),
           thread, posted_at + :shift, stored_at, touched_at, action, strike, verdict
    FROM items WHERE number <= {SEED_ITEMS}""")
_COPY_QUEUE = text(f"""
    INSERT INTO queue (item, rank, posted_at, reason, label, language, held_until)
    SELECT item + :shift, rank, posted_at + :shift, reason, label, language, 0
    FROM queue WHERE item <= {SEED_ITEMS}""")


def traffic(count: int, flagged: float) -> Iterator[Verdict]:
    """With random ids, which cost an index the most."""
    draw = random.Random(f"{count} {flagged}")
    for _ in range(count):
        action = "review" if draw.random() < flagged else "allow"
        abuse = round(draw.uniform(0.4, 0.85), 4) if action == "review" else 0.02
        own = {"author": f"u{draw.randrange(AUTHORS)}", "thread": f"t{draw.randrange(THREADS)}"}
        language = "en" if draw.random() < 0.001 else "zh"
        yield verdict(f"{draw.getrandbits(64):x}", action, abuse, language=language, **CLOAKED, **own)


def copy_seed_items(connection: Connection, items: int) -> None:
    for shift, statement in itertools.product(
        range(SEED_ITEMS, items, SEED_ITEMS), (_COPY_ITEMS, _COPY_QUEUE)
    ):
        connection.execute(statement, {"shift": shift})
    counts.add(connection, {"pending:review": items - SEED_ITEMS})
    if connection.dialect.name == "postgresql":
        connection.execute(text(f"SELECT setval('items_number_seq', {items})"))
        connection.execute(text("ANALYZE"))  # as autovacuum would have, while the table grew


def cpu_seconds(processes: list[psutil.Process]) -> float:
    total = 0.0
    for process in [each for parent in processes for each in (parent, *parent.children())]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # with children that have ended
    return total


def latency(ask: Callable[[], httpx.Response], processes: list[psutil.Process]) -> str:
    seconds, cpu = [], cpu_seconds(processes)
    for _ in range(ASKED):
        started = time.perf_counter()
        ask().raise_for_status()
        seconds.append(time.perf_counter() - started)
    each = (cpu_seconds(processes) - cpu) / ASKED
    spread = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1], each
    return " / ".join(f"{1000 * value:.0f}" for value in spread)


def latencies(api: httpx.Client, processes: list[psutil.Process], items: int) -> dict[str, str]:
    deep = api.get("/v1/queue", params={"offset": items // 10}).json()["next"]
    claimed = []

    def claim() -> httpx.Response:
        response = api.post("/v1/queue/claim")
        claimed.append(response.json()["item"])
        return response

    asks: dict[str, Callable[[], httpx.Response]] = {
        "a page of 50": partial(api.get, "/v1/queue"),
        "a page a tenth of the way in": partial(api.get, "/v1/queue", params={"after": deep}),
        "a page of a rare language": partial(api.get, "/v1/queue?language=en"),
        "a page of one thread": partial(api.get, "/v1/queue?thread=t7"),
        "the counts": partial(api.get, "/internal/status"),
        "a claim": claim,
        "a decision": lambda: api.post("/v1/decisions", json={"item": claimed.pop(), "action": "block"}),
    }
    return {f"{name}, ms (median / p95 / CPU)": latency(ask, processes) for name, ask in asks.items()}


def measure(
    url: str, kafka: Kafka, items: int, streamed: int, processes: list[psutil.Process]
) -> dict[str, str]:
    prefix, port = url.partition(":")[0], free_port()
    with ExitStack() as stack:
        review = stack.enter_context(closing(Review(url)))
        review.add(*traffic(SEED_ITEMS, 1))
        review.write(copy_seed_items, items)
        kafka.create(f"{prefix}.labeled", 6)
        options = ["--port", str(port), "--database", url, "--broker", kafka.address, "--prefix", prefix]
        server = stack.enter_context(subprocess.Popen([*DECLOAK, "serve", *SERVER, *options]))
        stack.callback(server.terminate)
        api = stack.enter_context(
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=300)
        )

        def is_idle() -> bool:
            with suppress(httpx.TransportError):
                return not api.get("/internal/status").json()["progress"]["unpublished"]
            return False

        def seen() -> int:
            return sum(n for name, n in review.read(counts.since, 0).items() if name.startswith("verdicts:"))

        wait_for(is_idle, seconds=3600, pause=1)
        processes = [psutil.Process(server.pid), *processes]
        figures = latencies(api, processes, items)
        for flagged in (0.1, 1.0):
            records, goal = [each.to_json() for each in traffic(streamed, flagged)], seen() + streamed
            started, cpu = time.perf_counter(), cpu_seconds(processes)
            kafka.send(f"{prefix}.labeled", records)
            while seen() < goal:
                time.sleep(0.2)
            taken = time.perf_counter() - started, cpu_seconds(processes) - cpu
            name = f"verdicts a second, {flagged:.0%} flagged (by the clock / by CPU time)"
            figures[name] = " / ".join(f"{streamed / seconds:,.0f}" for seconds in taken)
        return figures | {"the machine's load average": f"{psutil.getloadavg()[1]:.0f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000, help=f"a multiple of {SEED_ITEMS}")
    parser.add_argument("--streamed", type=int, default=20_000)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that PostgreSQL is stopped
    if not (binaries := postgres_binaries()):
        raise SystemExit("install PostgreSQL first")
    with local_broker() as broker, tempfile.TemporaryDirectory() as folder:
        setting = Kafka(broker.address), options.items, options.streamed
        first = measure(f"sqlite:///{Path(folder) / 'review.sqlite3'}", *setting, [])
        print(first, flush=True)
        with closing(Postgres(binaries)) as postgres:
            postgres.start()
            second = measure(postgres.new_database(), *setting, [psutil.Process(postgres.pid)])
    header = f"with {options.items:,} items waiting", "SQLite", "PostgreSQL"
    publish("review-store", header, ([name, first[name], second[name]] for name in first))


if __name__ == "__main__":
    main()
