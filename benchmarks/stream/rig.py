"""Starting real workers on topics of their own, and timing what comes out."""

import json
import os
import signal
import subprocess
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from decloak.batches import batches
from pipeline.records import Comment
from tests.support.outside import DECLOAK, Kafka, WorkerProcess, wait_for


def moderate(texts: Sequence[str], options: Sequence[str], folder: Path) -> list[dict[str, Any]]:
    file = folder / "comments.jsonl"
    file.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    output = subprocess.check_output([*DECLOAK, "moderate", str(file), *options])
    return [json.loads(line) for line in output.splitlines()]


def moderate_rate(texts: Sequence[str], options: Sequence[str], folder: Path) -> tuple[float, int]:
    """Comments a second after the first batch, which pays for start-up, and that batch's size."""
    first = len(next(batches(Comment("", text) for text in texts)))
    stamps = [verdict["processed_at"] for verdict in moderate(texts, options, folder)]
    return (len(texts) - first) * 1000 / (stamps[-1] - stamps[first - 1]), first


@dataclass
class RunningStream:
    kafka: Kafka
    prefix: str
    workers: list[WorkerProcess]

    def cpu_seconds(self) -> float:
        return sum(sum(psutil.Process(worker.process.pid).cpu_times()[:2]) for worker in self.workers)

    def rate(self, texts: Sequence[str]) -> float:
        """Comments a second, from before the first is sent until the last verdict is on its topic."""
        labeled = f"{self.prefix}.labeled"
        goal, began = self.kafka.size(labeled) + len(texts), time.monotonic()
        self.kafka.send(self.prefix, ({"text": text} for text in texts))
        wait_for(lambda: self.kafka.size(labeled) >= goal, seconds=3600, pause=0.1)
        return len(texts) / (time.monotonic() - began)

    def latencies(self, texts: Sequence[str], rate: float) -> list[float]:
        """Seconds from when each comment was due, at an even pace, until a consumer has its verdict."""
        labeled = f"{self.prefix}.labeled"
        earlier, consumer, producer = (
            self.kafka.size(labeled),
            self.kafka.consumer(labeled),
            self.kafka.producer(),
        )
        while earlier:
            earlier -= len(consumer.consume(min(earlier, 10_000), 1))
        producer.list_topics(self.prefix)
        began = time.monotonic() + 1

        def send() -> None:
            for number, text in enumerate(texts):
                time.sleep(max(0, began + number / rate - time.monotonic()))
                producer.produce(self.prefix, json.dumps({"id": number, "text": text}))
            producer.flush()

        threading.Thread(target=send).start()
        arrivals = []
        for _ in texts:
            message: Any = consumer.poll(120)
            arrivals.append((time.monotonic(), message.value()))
        consumer.close()
        return [at - began - int(json.loads(value)["id"]) / rate for at, value in arrivals]


@contextmanager
def streaming(
    kafka: Kafka, folder: Path, *workers: Sequence[str], prefix: str = "", checkout: Path | None = None
) -> Iterator[RunningStream]:
    """One worker for each list of options, ready and past its rebalances. `checkout` has other code."""
    prefix = prefix or f"bench-{uuid.uuid4().hex[:8]}"
    where = ["--broker", kafka.address, "--prefix", prefix]
    env = os.environ | {"PYTHONPATH": str(checkout), "PYTHONSAFEPATH": "1"} if checkout else None
    started = [
        WorkerProcess(folder / f"{prefix}-{n}.log", *where, *each, env=env) for n, each in enumerate(workers)
    ]
    try:
        for worker in started:
            worker.event("ready")
        yield RunningStream(kafka, prefix, started)
    finally:
        for worker in started:
            worker.end(signal.SIGTERM)
