"""python -m benchmarks.faults [--comments N] [--rounds N]. Exits 1 if a promise was broken."""

import argparse
import json
import signal
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from agents.broker.java import JavaBroker
from tests.support.faults.run import FaultRun

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--comments", type=int, default=60_000)
parser.add_argument("--rounds", type=int, default=2, help="how often each fault strikes")
arguments = parser.parse_args()

signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the broker and workers are stopped
began = time.monotonic()
with closing(JavaBroker()) as broker, tempfile.TemporaryDirectory() as logs:
    broker.start()
    run = FaultRun(broker, "comments", Path(logs))
    found = run.run(arguments.comments, arguments.rounds)
report = {
    "faults": [f"{fault} (backlog {backlog})" for fault, backlog in run.diary],
    **found.counts,
    "aborted": run.workload.aborted,
    "compacted away": run.workload.compacted_away,
    "broken promises": found.broken,
    "seconds": round(time.monotonic() - began),
}
print(json.dumps(report, indent=2))
sys.exit(bool(found.broken))
