"""Exactly-once delivery, as a `read_committed` reader sees it."""

import signal

from confluent_kafka import Consumer, TopicPartition
from structlog.testing import capture_logs

from tests.agents.support import BatchGate, comments, in_partition, matched_ids, metric, probes
from tests.support.outside import WorkerProcess, wait_for

ONCE = {"delivery": "exactly-once"}


def settled(kafka, prefix, worker, count):
    """An offset may be seen to commit a moment before its outputs are."""
    worker.until(lambda: kafka.backlog(prefix, "match") == 0 and len(matched_ids(kafka, prefix)) >= count)
    return matched_ids(kafka, prefix)


def test_outputs_dead_letters_and_offsets_commit_together_or_not_at_all(kafka, prefix, start):
    kafka.create(f"{prefix}.dead", config={"cleanup.policy": "compact"})  # which rejects what has no key
    kafka.send(prefix, in_partition(0, [*comments(5), b"{"]))

    assert f"{prefix}.dead" in str(start("match", **ONCE).failure())
    assert kafka.size(f"{prefix}.candidates") >= 5
    assert (matched_ids(kafka, prefix), kafka.backlog(prefix, "match")) == ([], 6)

    kafka.configure(f"{prefix}.dead", "cleanup.policy", "delete")
    worker = start("match", **ONCE)
    assert settled(kafka, prefix, worker, 5) == list(range(5))
    assert worker.until(lambda: [each.value() for each in kafka.read(f"{prefix}.dead")]) == [b"{"]
    assert metric(worker, "records_total") == 6


ZOMBIE = """
import os, signal, sys
from decloak.cli import main
from pipeline.matching.stage import MatchStage
def freeze_once(stage, batch, real=MatchStage.__call__):
    if batch[0].source:
        MatchStage.__call__ = real
        os.kill(os.getpid(), signal.SIGSTOP)
    return real(stage, batch)
MatchStage.__call__ = freeze_once
main()
"""


def test_a_zombie_that_wakes_with_a_batch_in_hand_is_fenced_and_rejoins(
    decloak, kafka, prefix, start, tmp_path
):
    group = f"decloak.{prefix}.match"
    options = "--stage", "match", "--delivery", "exactly-once", "--session-seconds", "6"
    zombie = WorkerProcess(tmp_path / "log", *options, env=decloak.env, program=ZOMBIE)
    try:
        zombie.event("ready")
        kafka.send(prefix, in_partition(0, comments(50)))
        wait_for(lambda: not kafka.group(group).members)
        heir = start("match", **ONCE)
        settled(kafka, prefix, heir, 50)

        zombie.process.send_signal(signal.SIGCONT)
        assert zombie.event("transaction_failed")["error"] == "ProducerFenced"
        assert kafka.committed(prefix, "match") == {0: 50}
        heir.stop()
        kafka.send(prefix, in_partition(0, comments(50, 50)))
        assert settled(kafka, prefix, heir, 100) == list(range(100))
        assert zombie.end(signal.SIGTERM) == 0
    finally:
        zombie.end(signal.SIGKILL)


def test_an_owner_that_a_late_zombie_fences_takes_its_partition_back(kafka, prefix, start):
    gate = BatchGate()
    worker = start("match", hooks={"match": gate}, **ONCE).ready()
    kafka.send(prefix, [(each, {"partition": n % 3}) for n, each in enumerate(comments(90))])
    worker.until(gate.reached.is_set)

    kafka.producer(**{"transactional.id": f"decloak.{prefix}.match.{prefix}.1"}).init_transactions(120)
    gate.opened.set()

    assert settled(kafka, prefix, worker, 90) == list(range(90))
    assert metric(worker, "records_total") == 90


def test_a_new_owner_waits_for_an_offset_that_is_still_being_committed(kafka, prefix, start):
    group = f"decloak.{prefix}.match"
    kafka.send(prefix, in_partition(0, comments(20)))
    kafka.commit(group, prefix, 0, 1)
    other = kafka.producer(**{"transactional.id": prefix})
    other.init_transactions(120)
    other.begin_transaction()
    metadata = Consumer(kafka.options | {"group.id": group}).consumer_group_metadata()
    other.send_offsets_to_transaction([TopicPartition(prefix, 0, 15)], metadata, 120)

    worker = start("match", **ONCE)
    worker.until(lambda: worker.worker.health_port and worker.worker._agents[0].waiting.seconds > 2)
    other.commit_transaction(120)

    assert settled(kafka, prefix, worker, 5) == list(range(15, 20))


def test_a_new_owner_reports_a_transaction_that_the_broker_cannot_end(kafka, prefix, start, monkeypatch):
    monkeypatch.setattr("agents.transactions.TRANSACTION_SECONDS", 2)
    name, topic = f"decloak.{prefix}.match.{prefix}.0", f"{prefix}.candidates"
    kafka.create(topic)
    last_owner = kafka.producer(**{"transactional.id": name})
    last_owner.init_transactions(120)
    last_owner.begin_transaction()
    last_owner.produce(topic, b"unfinished")
    last_owner.flush()
    kafka.configure(topic, "max.message.bytes", 64)  # too small for the marker that would abort it

    with capture_logs() as logs:
        worker = start("match", **ONCE)
        worker.until(lambda: sum(each.get("transactional_id") == name for each in logs) > 1)

    assert probes(worker) == (200, 503)
    worker.stop()


def test_a_running_group_switches_between_the_modes_with_nothing_lost_or_repeated(kafka, prefix, start):
    old, sent = start("match").ready(), 0
    for delivery in "exactly-once", "at-least-once":
        new = start("match", delivery=delivery)
        while not new.worker.ready.is_set():
            kafka.send(prefix, comments(100, sent))
            sent += 100
            assert not new.ended.done()
        kafka.send(prefix, comments(300, sent))
        sent += 300
        old.stop()
        old = new

    assert settled(kafka, prefix, old, sent) == list(range(sent))
