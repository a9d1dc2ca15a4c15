"""The faults, each made to strike while comments are on their way."""

import itertools
import signal
from pathlib import Path

from agents.broker.java import JavaBroker
from tests.support.faults.checker import Findings, check
from tests.support.faults.workload import Workload
from tests.support.outside import OUTPUTS, STAGES, Kafka, WorkerProcess, wait_for

PARTITIONS = 6
ALL = "all"


class FaultRun:
    """One worker a stage, and a fourth that runs all three. `diary` has the backlog at each fault."""

    def __init__(self, broker: JavaBroker, prefix: str, logs: Path) -> None:
        self.kafka = Kafka(broker.address)
        self.workload = Workload(self.kafka, prefix)
        self.diary: list[tuple[str, int]] = []
        self._broker = broker
        self._prefix = prefix
        self._logs = (logs / f"worker-{number}.log" for number in itertools.count())
        self._workers: dict[str, WorkerProcess] = {}

    def run(self, comments: int, rounds: int) -> Findings:
        faults = [self._kill_each_stage, self._leave_and_freeze, self._restart_broker, self._reject_sends]
        self._slice = -(-comments // (rounds * (len(faults) + 2)))
        try:
            self.workload.create_compacted(PARTITIONS, max(self._slice // 2, 200))
            self.workload.feed_oversized()
            self._kill_before_any_commit()
            for fault in faults * rounds:
                self._fill_vacancies()
                fault()
            self._fill_vacancies()
            wait_for(lambda: self._healthy() and self.kafka.drained(self._prefix), seconds=1200, pause=0.5)
            for name in list(self._workers):
                self._expect(self._workers.pop(name).end(signal.SIGTERM), 0, name)
        finally:
            for worker in self._workers.values():
                worker.end(signal.SIGKILL)
        found = check(*(self.kafka.read(self._prefix + end) for end in ("", ".labeled", ".dead")))
        found.require(found.counts["verdicts"] >= comments, "every comment sent was checked")
        return found

    def _start(self, name: str) -> None:
        where = ["--broker", self._broker.address, "--prefix", self._prefix]
        how = ["--profile", "fast", "--threads", "1", "--session-seconds", "6"]
        stage = [] if name == ALL else ["--stage", name]
        self._workers[name] = WorkerProcess(next(self._logs), *where, *how, *stage)

    def _fill_vacancies(self) -> None:
        for name in {*STAGES, ALL} - self._workers.keys():
            self._start(name)
        for worker in self._workers.values():
            worker.event("ready")

    def _healthy(self) -> bool:
        for name, worker in self._workers.items():
            self._expect(worker.process.poll(), None, f"{name} ({worker.log.read_text()[-2000:]})")
        return True

    @staticmethod
    def _expect(status: int | None, wanted: int | None, name: str) -> None:
        if status != wanted:
            raise RuntimeError(f"the worker {name} gave exit status {status}, not {wanted}")

    def _when_busy(self, stage: str, fault: str) -> None:
        """Feed a slice, and return as soon as the stage has written something."""
        output = self._prefix + OUTPUTS[stage]
        before = self.kafka.size(output)
        self.workload.feed(self._slice)
        wait_for(lambda: self._healthy() and self.kafka.size(output) > before, pause=0.01)
        self.diary.append((fault, self.kafka.backlog(self._prefix, stage)))

    def _kill_before_any_commit(self) -> None:
        self._start("match")
        output = self._prefix + OUTPUTS["match"]
        wait_for(lambda: self._healthy() and self.kafka.size(output), pause=0.01)
        self._workers.pop("match").end(signal.SIGKILL)
        fresh = PARTITIONS - len(self.kafka.committed(f"decloak.{self._prefix}.match"))
        fault = f"kill -9, then joins, with {fresh} of {PARTITIONS} partitions never committed"
        self.diary.append((fault, self.kafka.backlog(self._prefix, "match")))

    def _kill_each_stage(self) -> None:
        for stage in reversed(STAGES):
            self._when_busy(stage, f"kill -9 of {stage}")
            self._workers.pop(stage).end(signal.SIGKILL)

    def _leave_and_freeze(self) -> None:
        self._when_busy("filter", "SIGTERM of one worker, and another frozen past its session")
        frozen, group = self._workers["filter"].process, f"decloak.{self._prefix}.filter"
        frozen.send_signal(signal.SIGSTOP)
        wait_for(lambda: len(self.kafka.group(group).members) < 2)
        frozen.send_signal(signal.SIGCONT)
        self._expect(self._workers.pop(ALL).end(signal.SIGTERM), 0, ALL)

    def _restart_broker(self) -> None:
        self._when_busy("filter", "kill -9 of the broker")
        self._broker.stop(abruptly=True)
        self._broker.start()

    def _reject_sends(self) -> None:
        labeled = self._prefix + OUTPUTS["classify"]
        allowed = self.kafka.config(labeled, "max.message.bytes")
        self.kafka.configure(labeled, "max.message.bytes", 64)
        self.workload.feed(self._slice)
        refused = {name: self._workers[name].process for name in ("classify", ALL)}
        for name, process in refused.items():
            self._expect(process.wait(240), 1, name)
            del self._workers[name]
        self.diary.append(("every verdict rejected", self.kafka.backlog(self._prefix, "classify")))
        self.kafka.configure(labeled, "max.message.bytes", allowed)
