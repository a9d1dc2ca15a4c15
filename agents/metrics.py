"""A worker's Prometheus metrics."""

from collections import Counter as Tally
from collections.abc import Mapping, Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from agents.step import Outcome, Passed, Refused, Skipped
from pipeline.records import Unveiled, Verdict

SECONDS = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
SHARES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.99, 1)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"decloak_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str, buckets: Sequence[float]) -> Histogram:
            return Histogram(f"decloak_{name}", meaning, ["stage"], registry=registry, buckets=buckets)

        self._records = counter("records", "Records finished.", "stage", "outcome")
        self._dead = counter("dead_letters", "Dead letters written.", "stage", "reason")
        self._lost = counter("lost_records", "Offsets deleted before the stage had read them.", "stage")
        self.deleted_topics = counter("deleted_topics", "Topics deleted while the worker ran.")
        self._cloaks = counter("cloaks", "Spans found.", "cloak")
        self._labels = counter("labels", "Verdicts written.", "label", "action")
        self._fill = histogram("batch_fill", "A batch's size as a share of its limit.", SHARES)
        self._model = histogram("model_seconds", "Time that a stage took over a batch.", SECONDS)
        self._lag = Gauge(
            "decloak_lag", "Records not yet finished.", ["stage", "partition"], registry=registry
        )
        self._lagging: dict[str, set[int]] = {}

    def add_stage(self, stage: str) -> None:
        """Prometheus sees no increase in a counter that first appears above zero."""
        self._lost.labels(stage)
        for outcome in "passed", "dead", "tombstone", "skipped":
            self._records.labels(stage, outcome)

    def time_batch(self, stage: str, fill: float, seconds: float) -> None:
        self._fill.labels(stage).observe(fill)
        self._model.labels(stage).observe(seconds)

    def count_lost(self, stage: str, offsets: int) -> None:
        self._lost.labels(stage).inc(offsets)

    def count_outcomes(self, stage: str, outcomes: Sequence[Outcome]) -> None:
        passed = [each for each in outcomes if isinstance(each, Passed)]
        self._records.labels(stage, "passed").inc(len(passed))
        for reason, count in Tally(each.reason for each in outcomes if isinstance(each, Skipped)).items():
            self._records.labels(stage, reason).inc(count)
        for each in outcomes:
            if isinstance(each, Refused):
                self._records.labels(stage, "dead").inc()
                self._dead.labels(stage, each.reason).inc()
        outputs = [each.output for each in passed]
        for cloak, count in Tally(s.cloak for o in outputs if type(o) is Unveiled for s in o.spans).items():
            self._cloaks.labels(cloak).inc(count)
        for (label, action), count in Tally(
            (o.label, o.action) for o in outputs if type(o) is Verdict
        ).items():
            self._labels.labels(label or "unassessed", action).inc(count)

    def set_lag(self, stage: str, lag: Mapping[int, int]) -> None:
        """Partitions that have moved to another worker are dropped, so a sum over workers is right."""
        for partition in self._lagging.get(stage, set()) - lag.keys():
            self._lag.remove(stage, str(partition))
        for partition, records in lag.items():
            self._lag.labels(stage, str(partition)).set(records)
        self._lagging[stage] = set(lag)
