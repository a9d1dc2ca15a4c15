"""Retention, new partitions and deleted topics: nothing is skipped, and what is gone is reported."""

import asyncio
import json
import signal
from contextlib import aclosing

import pytest

from agents.reading import follow
from agents.settings import StreamSettings
from tests.agents.support import DELIVERIES, BatchGate, comments, in_partition, matched_ids, metric
from tests.support.outside import WorkerProcess, wait_for


def caught_up(kafka, prefix, worker):
    worker.until(lambda: kafka.backlog(prefix, "match") == 0)
    return matched_ids(kafka, prefix)


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_after_retention_a_restart_reads_all_that_is_left_and_counts_the_rest(kafka, prefix, start, delivery):
    start("match", start="latest", delivery=delivery).ready().stop()
    kafka.send(prefix, in_partition(0, comments(110)))
    kafka.expire(prefix, 0, before=10)

    worker = start("match", start="latest", delivery=delivery)

    assert caught_up(kafka, prefix, worker) == list(range(10, 110))
    assert metric(worker, "lost_records_total", stage="match") == 10


def test_what_expired_before_a_group_began_is_no_loss(kafka, prefix, start):
    kafka.send(prefix, in_partition(0, comments(20)))
    kafka.expire(prefix, 0, before=10)
    worker = start("match")

    assert caught_up(kafka, prefix, worker) == list(range(10, 20))
    assert metric(worker, "lost_records_total") == 0


def test_what_expires_between_two_stages_is_logged(decloak, kafka, prefix, start, tmp_path):
    kafka.create(f"{prefix}.candidates", partitions=1)
    kafka.send(prefix, comments(30))
    caught_up(kafka, prefix, start("match"))
    kafka.expire(f"{prefix}.candidates", 0, before=12)

    worker = WorkerProcess(tmp_path / "log", "--stage", "filter", env=decloak.env)
    try:
        loss = worker.event("records_expired")
        wait_for(lambda: kafka.size(f"{prefix}.unveiled") == 18)
    finally:
        worker.end(signal.SIGTERM)

    assert (loss["level"], loss["stage"], loss["first"], loss["count"]) == ("error", "filter", 0, 12)


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_an_added_partition_is_read_from_its_start(kafka, prefix, start, delivery):
    worker = start("match", start="latest", delivery=delivery).ready()
    kafka.grow(prefix, 4)
    kafka.send(prefix, in_partition(3, comments(200)))

    wait_for(lambda: kafka.backlog(prefix, "match") == 0, seconds=100)  # aiokafka's own wait is 300
    assert caught_up(kafka, prefix, worker) == list(range(200))


def test_following_a_topic_takes_in_an_added_partition(kafka, prefix):
    kafka.send(prefix, [b"before"])

    async def watch():
        async with aclosing(follow(StreamSettings(broker=kafka.address), prefix, None)) as batches:
            first = await anext(batches)
            kafka.grow(prefix, 4)
            kafka.send(prefix, in_partition(3, [b"after"]))
            return [each.value for each in first + await asyncio.wait_for(anext(batches), 100)]

    assert asyncio.run(watch()) == [b"before", b"after"]


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_a_deleted_inner_topic_comes_back_as_set_and_is_read_from_its_start(
    kafka, prefix, start, delivery, monkeypatch
):
    monkeypatch.setattr("agents.transactions.TRANSACTION_SECONDS", 15)
    inner, gate = f"{prefix}.candidates", BatchGate(batches=1)
    kafka.create(inner, partitions=4)
    worker = start("match", delivery=delivery).ready()
    holding = start("filter", delivery=delivery, hooks={"filter": gate}).ready()
    kafka.send(prefix, comments(200))
    holding.until(lambda: gate.reached.is_set() and kafka.backlog(prefix, "match") == 0)

    kafka.delete(inner)
    gate.opened.set()  # its offsets belong to the old topic, and must not be committed on the new one
    kafka.send(prefix, comments(300, 1000))

    def new_ids():
        return sorted(id for each in kafka.values(f"{prefix}.unveiled") if (id := int(each["id"])) >= 1000)

    worker.until(lambda: kafka.backlog(prefix, "match") == 0 == kafka.backlog(prefix, "filter"))
    assert holding.until(lambda: len(new_ids()) >= 300) and new_ids() == list(range(1000, 1300))
    assert len(kafka.partitions(inner)) == 3
    assert metric(worker, "deleted_topics_total") == 1


def test_an_offset_past_the_end_goes_back_to_the_start(kafka, prefix, start, monkeypatch):
    monkeypatch.setattr("agents.offsets.PAST_END_SECONDS", 2)
    kafka.send(prefix, in_partition(0, comments(5)))
    kafka.commit(f"decloak.{prefix}.match", prefix, 0, 500)

    assert caught_up(kafka, prefix, start("match")) == list(range(5))


@pytest.mark.parametrize(("offsets", "status"), [("0=2:8", 3), ("0=:8", 0), ("0=5:8", 0)])
def test_a_replay_whose_range_has_partly_expired_exits_3(decloak, kafka, prefix, offsets, status):
    kafka.send(prefix, in_partition(0, comments(10)))
    kafka.expire(prefix, 0, before=5)

    result = decloak("replay", "--offsets", offsets)

    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["5", "6", "7"]
    assert (result.exit_code, "3 offsets of the range" in result.stderr) == (status, bool(status))


def test_a_replay_counts_what_expires_while_it_is_interrupted(decloak, kafka, prefix, tmp_path, monkeypatch):
    kafka.send(prefix, in_partition(0, comments(10)))
    arguments = "replay", "--output", tmp_path / "out.jsonl"
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("agents.replay.job.ReplayStep.run", lambda *_: 1 / 0)
        decloak(*arguments)
    kafka.expire(prefix, 0, before=4)

    result = decloak(*arguments)

    assert result.exit_code == 3 and "4 offsets of the range" in result.stderr
    assert len((tmp_path / "out.jsonl").read_bytes().splitlines()) == 6
