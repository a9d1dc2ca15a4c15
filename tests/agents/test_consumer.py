"""One test for each way in which stock Faust loses records, stalls or sees too much."""

import json

import pytest
from confluent_kafka import ConsumerGroupState

from pipeline.errors import DecloakError
from tests.agents.support import BatchGate, comments, is_canary, matched_ids
from tests.support.faults.workload import Workload
from tests.support.outside import wait_for


def ids(sent):
    return sorted(int(each["id"]) for each in sent)


def finish(kafka, prefix, worker):
    worker.until(lambda: kafka.backlog(prefix, "match") == 0)
    return matched_ids(kafka, prefix)


def test_a_broken_model_stops_the_worker_and_the_next_one_gets_its_batch(kafka, prefix, start):
    seen = []

    def breaks_after_a_batch(items):
        if seen:
            raise RuntimeError("CUDA error: device-side assert triggered")
        seen.extend([] if is_canary(items) else items)

    kafka.send(prefix, sent := comments(100))
    failure = start("match", hooks={"match": breaks_after_a_batch}).failure()

    assert isinstance(failure, DecloakError) and "known-good comment" in str(failure)
    assert kafka.backlog(prefix, "match") == 100 - len(seen) > 0
    assert finish(kafka, prefix, start("match")) == ids(sent)
    assert kafka.size(f"{prefix}.dead") == 0


def test_a_worker_that_cannot_work_takes_no_partitions(kafka, prefix, start):
    failure = start("match", hooks={"match": lambda _: 1 / 0}).failure()

    assert "ZeroDivisionError" in str(failure)
    groups = kafka.admin.list_consumer_groups().result().valid
    assert f"decloak.{prefix}.match" not in [group.group_id for group in groups]


@pytest.mark.parametrize(
    ("name", "rejecting", "accepting"),
    [("max.message.bytes", 64, 10**6), ("cleanup.policy", "compact", "delete")],
)
def test_a_rejected_send_is_not_acknowledged(kafka, prefix, start, name, rejecting, accepting):
    kafka.create(f"{prefix}.candidates", config={name: str(rejecting)})  # compaction rejects what has no key
    kafka.send(prefix, sent := comments(50))

    assert f"{prefix}.candidates" in str(start("match").failure())
    assert kafka.backlog(prefix, "match") == 50

    kafka.configure(f"{prefix}.candidates", name, accepting)
    assert finish(kafka, prefix, start("match")) == ids(sent)
    assert kafka.size(f"{prefix}.dead") == 0


def test_a_rebalance_before_the_first_commit_loses_nothing(kafka, prefix, start):
    group, gate = f"decloak.{prefix}.match", BatchGate()
    sent = comments(600)
    kafka.send(prefix, [(each, {"partition": n % 3}) for n, each in enumerate(sent)])
    first = start("match", hooks={"match": gate})
    first.until(gate.reached.is_set)

    second = start("match")
    second.until(lambda: kafka.group(group).state == ConsumerGroupState.PREPARING_REBALANCING)
    assert kafka.committed(prefix, "match") == {}
    gate.opened.set()

    assert set(finish(kafka, prefix, second.ready())) == set(ids(sent))


def test_workers_joining_and_leaving_repeat_nothing(kafka, prefix, start):
    steady, sent = start("match").ready(), []
    for _ in range(2):
        visitor = start("match")
        while not visitor.worker.ready.is_set():
            kafka.send(prefix, more := comments(200, len(sent)))
            sent += more
            assert not visitor.ended.done()
        visitor.stop()

    assert finish(kafka, prefix, steady) == ids(sent)


def test_a_commit_never_passes_the_batch_in_hand(kafka, prefix, start):
    gate = BatchGate(batches=1)
    kafka.send(prefix, comments(300))
    worker = start("match", hooks={"match": gate})
    worker.until(lambda: gate.reached.is_set() and kafka.committed(prefix, "match"))

    assert kafka.backlog(prefix, "match") == 300 - gate.let_through
    gate.opened.set()


def test_stopping_finishes_and_commits_the_batch_in_hand(kafka, prefix, start):
    gate = BatchGate()
    kafka.send(prefix, sent := comments(3000))
    worker = start("match", hooks={"match": gate})
    worker.until(gate.reached.is_set)

    worker.ask_to_stop()
    gate.opened.set()
    worker.stop()

    assert 0 < kafka.size(f"{prefix}.candidates") == 3000 - kafka.backlog(prefix, "match")
    assert finish(kafka, prefix, start("match")) == ids(sent)


def test_a_fatal_group_error_stops_the_worker(prefix, start):
    failure = start("match", session_seconds=0.5).failure()

    assert isinstance(failure, DecloakError) and "InvalidSessionTimeout" in str(failure)


def test_aborted_records_are_unseen_and_hundreds_of_gaps_are_committed_at_once(kafka, kafka_prefix, start):
    workload = Workload(kafka, kafka_prefix)
    workload.create_compacted(partitions=1, count=1000)
    workload.feed(40)
    visible = [each.value() for each in kafka.read(kafka_prefix) if b'"text": "' in (each.value() or b"")]

    worker = start("match").ready()
    wait_for(
        lambda: kafka.backlog(kafka_prefix, "match") == 0, seconds=100
    )  # one gap a second would take 490
    worker.stop()

    texts = [each["comment"]["text"] for each in kafka.values(f"{kafka_prefix}.candidates")]
    assert sorted(texts) == sorted(json.loads(each)["text"] for each in visible)
    assert workload.aborted and workload.compacted_away >= 490


def test_other_programs_variables_do_not_reach_faust(kafka, prefix, start, monkeypatch):
    for name, value in {"APP_VERSION": "1.4.2", "BROKER_URL": "redis://localhost/0", "WEB_PORT": "x"}.items():
        monkeypatch.setenv(name, value)
    kafka.send(prefix, sent := comments(3))

    assert finish(kafka, prefix, start("match")) == ids(sent)


def test_compressed_input_is_read(kafka, prefix, start):
    for number, codec in enumerate(["gzip", "snappy", "lz4", "zstd"]):
        kafka.send(prefix, comments(100, 100 * number), **{"compression.type": codec})

    assert finish(kafka, prefix, start("match")) == ids(comments(400))


def test_starting_at_the_latest_skips_history_once(kafka, prefix, start):
    kafka.send(prefix, [(each, {"partition": 0}) for each in comments(5)])
    first = start("match", start="latest")
    assert finish(kafka, prefix, first.ready()) == []
    first.stop()

    sent = comments(9, 5)
    kafka.send(prefix, [(each, {"partition": n % 3}) for n, each in enumerate(sent)])
    assert finish(kafka, prefix, start("match", start="latest")) == ids(sent)
