"""The faults, each made to strike while comments are on their way."""

import itertools
import signal
import time
from pathlib import Path

from tests.support.cluster import Cluster
from tests.support.faults.checker import DeliveryAudit, check
from tests.support.faults.workload import Workload
from tests.support.outside import OUTPUTS, STAGES, Kafka, WorkerProcess, wait_for

PARTITIONS = 6
ALL = "all"
SMALL_SLICE = 600  # so that catching up takes little of the time to recover
MARKERS_ONLY_BYTES = 128  # a topic that refuses a transaction's 78-byte marker leaves it open for good


class FaultRun:
    """One worker a stage, and a fourth that runs all three. `diary` has the backlog at each fault."""

    def __init__(
        self,
        cluster: Cluster,
        prefix: str,
        logs: Path,
        delivery: str,
        texts: int | None = None,
        patience: float = 240,
    ) -> None:
        """`patience` is the seconds that a worker may take to start, stop or write."""
        self._patience = patience
        self.kafka = Kafka(cluster.address)
        self.workload = Workload(self.kafka, prefix, texts)
        self.recoveries: list[float] = []  # seconds from a frozen leader's replacement to an empty backlog
        self._delivery = delivery
        self.diary: list[tuple[str, int]] = []
        self._cluster = cluster
        self._prefix = prefix
        self._logs = (logs / f"worker-{number}.log" for number in itertools.count())
        self._workers: dict[str, WorkerProcess] = {}

    def run(self, comments: int, rounds: int) -> DeliveryAudit:
        faults = [self._kill_each_stage, self._leave_and_freeze, self._kill_leader, self._reject_sends]
        self._slice = -(-comments // (rounds * (len(faults) + len(STAGES) - 1)))
        try:
            self.workload.create_compacted(PARTITIONS, max(self._slice // 2, 200))
            self.workload.feed_oversized()
            self._kill_at_first_output()
            for fault in [*faults, self._freeze_leader] * rounds:
                self._fill_vacancies()
                fault()
            self._drain()
            for name in list(self._workers):
                self._expect(self._workers.pop(name).end(signal.SIGTERM, self._patience), 0, name)
        finally:
            for worker in self._workers.values():
                worker.end(signal.SIGKILL)
        inputs, labeled, dead = (self.kafka.read(self._prefix + end) for end in ("", ".labeled", ".dead"))
        found = check(inputs, labeled, dead, once=self._delivery == "exactly-once")
        found.require(found.counts["verdicts"] >= comments, "every comment sent was checked")
        return found

    def _start(self, name: str) -> None:
        where = ["--broker", self._cluster.address, "--prefix", self._prefix, "--delivery", self._delivery]
        how = ["--profile", "fast", "--threads", "1", "--session-seconds", "6"]
        how += ["--drain-seconds", str(self._patience / 2)]
        stage = [] if name == ALL else ["--stage", name]
        self._workers[name] = WorkerProcess(next(self._logs), *where, *how, *stage)

    def _fill_vacancies(self) -> None:
        for name in {*STAGES, ALL} - self._workers.keys():
            self._start(name)
        for worker in self._workers.values():
            worker.event("ready", self._patience)

    def _drain(self) -> None:
        wait_for(lambda: self._healthy() and self.kafka.drained(self._prefix), 5 * self._patience, pause=0.5)

    def _healthy(self) -> bool:
        for name, worker in self._workers.items():
            if (status := worker.process.poll()) is not None:
                self._expect(status, None, f"{name} ({worker.log.read_text()[-2000:]})")
        return True

    @staticmethod
    def _expect(status: int | None, wanted: int | None, name: str) -> None:
        if status != wanted:
            raise RuntimeError(f"the worker {name} gave exit status {status}, not {wanted}")

    def _when_busy(self, stage: str, fault: str, count: int | None = None) -> None:
        """Feed a slice, and return as soon as the stage has written something."""
        output = self._prefix + OUTPUTS[stage]
        before = self.kafka.size(output)
        self.workload.feed(count or self._slice)
        wait_for(lambda: self._healthy() and self.kafka.size(output) > before, self._patience, pause=0.05)
        self.diary.append((fault, self.kafka.backlog(self._prefix, stage)))

    def _kill_at_first_output(self) -> None:
        self._start("match")
        output = self._prefix + OUTPUTS["match"]
        wait_for(lambda: self._healthy() and self.kafka.size(output), self._patience, pause=0.05)
        self._workers.pop("match").end(signal.SIGKILL)
        fault = "kill -9 at a new group's first output, then joins"
        self.diary.append((fault, self.kafka.backlog(self._prefix, "match")))

    def _kill_each_stage(self) -> None:
        for stage in reversed(STAGES):
            self._when_busy(stage, f"kill -9 of {stage}")
            self._workers.pop(stage).end(signal.SIGKILL)

    def _leave_and_freeze(self) -> None:
        self._when_busy("filter", "SIGTERM of one worker, with another frozen past its session")
        frozen, group = self._workers["filter"].process, f"decloak.{self._prefix}.filter"
        frozen.send_signal(signal.SIGSTOP)
        wait_for(lambda: len(self.kafka.group(group).members) < 2, self._patience)
        frozen.send_signal(signal.SIGCONT)
        self._expect(self._workers.pop(ALL).end(signal.SIGTERM, self._patience), 0, ALL)

    def _kill_leader(self) -> None:
        node = self._cluster.busiest()
        self._when_busy("filter", "kill -9 of the broker that leads the most partitions")
        self._cluster.brokers[node].stop(abruptly=True)
        self._cluster.wait_for_election(node)
        self._cluster.brokers[node].start()

    def _freeze_leader(self) -> None:
        self._drain()
        node = self._cluster.busiest()
        self._when_busy("match", "freeze of the broker that leads the most partitions", SMALL_SLICE)
        with self._cluster.frozen(node):
            self._cluster.wait_for_election(node)
            elected = time.monotonic()
            self.kafka.avoid(self._cluster.brokers[node].address)
            self.workload.feed(SMALL_SLICE)
            self._drain()
            self.recoveries.append(time.monotonic() - elected)
        self.kafka.avoid(None)
        self.workload.feed(SMALL_SLICE)  # while the deposed leader may still believe that it leads

    def _reject_sends(self) -> None:
        labeled = self._prefix + OUTPUTS["classify"]
        allowed = self.kafka.config(labeled, "max.message.bytes")
        self.kafka.configure(labeled, "max.message.bytes", MARKERS_ONLY_BYTES)
        self.workload.feed(self._slice)
        refused = {name: self._workers[name].process for name in ("classify", ALL)}
        for name, process in refused.items():
            self._expect(process.wait(self._patience), 1, name)
            del self._workers[name]
        self.diary.append(("rejection of every verdict", self.kafka.backlog(self._prefix, "classify")))
        self.kafka.configure(labeled, "max.message.bytes", allowed)
