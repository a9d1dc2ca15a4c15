"""python -m benchmarks.faults [--delivery D] [--comments N] [--rounds N] [--texts N] [--logs DIR]

Exits 1 if a promise was broken.
"""

import argparse
import signal
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from benchmarks.results import publish
from tests.support.cluster import Cluster
from tests.support.faults.checker import DeliveryAudit
from tests.support.faults.run import FaultRun


def rows(run: FaultRun, found: DeliveryAudit, seconds: float) -> list[tuple[str, str]]:
    backlogs = defaultdict(list)
    for fault, backlog in run.diary:
        backlogs[fault].append(f"{backlog:,}")
    counts = {
        "committed inputs": found.counts["inputs"],
        "ended as verdicts": found.counts["verdicts"],
        "ended as dead letters": found.counts["dead letters"],
        "**lost**": found.broken["nothing lost"],
        "**seen twice**": found.counts["duplicates"],
        "**out of a key's order**": found.broken["one key in order"],
        "breaches of any promise, those included": found.broken.total(),
        "aborted inputs, which must stay unseen": run.workload.aborted,
        "tombstones": found.counts["tombstones"],
        "offsets compacted away": run.workload.compacted_away,
    }
    recoveries = "; ".join(f"{each:.0f}" for each in run.recoveries)
    return [
        *((name, f"{count:,}") for name, count in counts.items()),
        *((f"backlog at each {fault}", "; ".join(sizes)) for fault, sizes in backlogs.items()),
        ("seconds from a frozen leader's replacement to an empty backlog", recoveries),
        ("seconds in all", f"{seconds:,.0f}"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delivery", choices=["exactly-once", "at-least-once"], default="exactly-once")
    parser.add_argument("--comments", type=int, default=500_000)
    parser.add_argument("--rounds", type=int, default=2, help="how often each fault strikes")
    parser.add_argument("--texts", type=int, default=500, help="different texts; 0 makes every one differ")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep the workers' logs")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the brokers and workers are stopped
    began = time.monotonic()
    with closing(Cluster()) as cluster, tempfile.TemporaryDirectory() as scratch:
        logs = given.logs or Path(scratch)
        logs.mkdir(parents=True, exist_ok=True)
        cluster.start()
        run = FaultRun(cluster, "comments", logs, given.delivery, given.texts, patience=1800)
        found = run.run(given.comments, given.rounds)
    publish(f"faults-{given.delivery}", [given.delivery, "count"], rows(run, found, time.monotonic() - began))
    if found.broken:
        sys.exit(f"broken: {dict(found.broken)}")


main()
