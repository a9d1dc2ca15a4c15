"""A stage fetches and computes while it sends, and still never commits past unconfirmed work."""

import asyncio
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.agent import BATCHES_A_TRANSACTION
from agents.batches import QUEUE_BYTES, Batch, BatchQueues
from agents.outbox import Outbox
from pipeline.errors import DecloakError
from tests.agents.support import DELIVERIES, comments, in_partition, is_canary, matched_ids


class HeldSend:
    """Holds the first send of any records until it is opened, and then lets it go or makes it fail."""

    def __init__(self, monkeypatch):
        self.opened, self.error, self.records, self.computed = threading.Event(), None, 0, 0
        real = Outbox.send

        async def send(outbox, records):
            if records and not self.records:
                self.records = len(records)
                assert await asyncio.to_thread(self.opened.wait, 240)
                if self.error:
                    raise self.error
            return await real(outbox, records)

        monkeypatch.setattr(Outbox, "send", send)

    def count(self, items):
        self.computed += 0 if is_canary(items) else len(items)

    def is_overlapped(self):
        return 0 < self.records < self.computed


def in_order(kafka, prefix):
    return [int(each["comment"]["id"]) for each in kafka.values(f"{prefix}.candidates")]


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_a_stage_computes_a_little_ahead_of_a_send_but_never_overtakes_it(
    kafka, prefix, start, monkeypatch, delivery
):
    held = HeldSend(monkeypatch)
    kafka.send(prefix, [(each, {"key": "one"}) for each in comments(1000)])
    worker = start("match", hooks={"match": held.count}, delivery=delivery, batch_records=20)
    worker.until(lambda: held.is_overlapped() and worker.worker._agents[0].waiting.seconds > 2)

    batches_ahead = BATCHES_A_TRANSACTION if delivery == "exactly-once" else 1
    assert held.computed < held.records + (batches_ahead + 1) * 20
    assert (kafka.size(f"{prefix}.candidates"), kafka.backlog(prefix, "match")) == (0, 1000)
    held.opened.set()
    worker.until(lambda: len(in_order(kafka, prefix)) >= 1000)
    assert in_order(kafka, prefix) == list(range(1000))


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_a_failed_send_takes_the_batches_behind_it_along(kafka, prefix, start, monkeypatch, delivery):
    held = HeldSend(monkeypatch)
    kafka.send(prefix, in_partition(0, comments(200)))
    worker = start("match", hooks={"match": held.count}, delivery=delivery, batch_records=10)
    worker.until(held.is_overlapped)
    held.error = DecloakError("refused")
    held.opened.set()

    assert worker.failure() is held.error
    assert (matched_ids(kafka, prefix), kafka.backlog(prefix, "match")) == ([], 200)


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_a_stop_sends_and_commits_all_that_was_computed(kafka, prefix, start, monkeypatch, delivery):
    held = HeldSend(monkeypatch)
    kafka.send(prefix, in_partition(0, comments(3000)))
    worker = start("match", hooks={"match": held.count}, delivery=delivery, batch_records=10)
    worker.until(held.is_overlapped)
    worker.ask_to_stop()
    worker.until(lambda: worker.worker._agents[0].consumer.queues.closed)
    held.opened.set()
    worker.stop()

    assert held.computed < 3000
    worker.until(lambda: kafka.backlog(prefix, "match") == 3000 - held.computed)
    assert worker.until(lambda: len(matched_ids(kafka, prefix)) == held.computed)


def batch(offsets, assignment, value=b""):
    return Batch([SimpleNamespace(offset=each, value=value) for each in offsets], {}, assignment, 0)


def test_a_few_large_records_fill_a_queue():
    queues = BatchQueues(512)
    queues.add(batch(range(4), SimpleNamespace(active=True), b"x" * (QUEUE_BYTES // 4)))

    assert queues.room() == 0


def test_a_send_gathers_only_while_full_batches_follow_and_it_has_room():
    queues, assignment = BatchQueues(4, calls_a_send=3), SimpleNamespace(active=True)

    def compute_and_fetch(count):
        with queues.computing():
            queues.add(batch(range(count), assignment))
        return queues.is_gathering()

    queues.add(batch(range(4), assignment))
    assert [compute_and_fetch(4) for _ in range(3)] == [True, True, False]
    with queues.sending() as work:
        assert len(work.records) == 12
    assert not compute_and_fetch(3)


def leave(step, fails):
    error = OSError() if fails else None
    step.__exit__(error and OSError, error, None)


MOVES = (
    ["fetch"] * 3 + ["compute"] * 3 + ["send"] * 3 + ["fail to compute", "fail to send", "revoke", "shrink"]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(MOVES), min_size=20, max_size=80), st.integers(1, 3))
def test_in_any_interleaving_what_is_confirmed_is_the_input_in_order_without_a_gap(moves, calls_a_send):
    queues, assignment = BatchQueues(5, calls_a_send), SimpleNamespace(active=True)
    position, confirmed, computing, sending, sent = 0, [], None, None, None
    for move in moves:
        if move == "fetch" and not queues.admits(assignment) and queues.is_empty():
            assignment, position = SimpleNamespace(active=True), len(confirmed)
        elif move == "fetch" and queues.room():
            count = min(2, queues.room())
            queues.add(batch(range(position, position + count), assignment))
            position += count
        elif move.endswith("compute") and computing:
            leave(computing, "fail" in move)
            computing = None
        elif move == "compute" and queues.can_compute():
            work = (computing := ExitStack()).enter_context(queues.computing())
            work.outcomes = [each.offset for each in work.records]
        elif move.endswith("send") and sending:
            leave(sending, "fail" in move)
            confirmed += [] if "fail" in move else sent.outcomes
            sending = None
        elif move == "send" and queues.can_send():
            sent = (sending := ExitStack()).enter_context(queues.sending())
        elif move == "revoke":
            queues.abandon(assignment)
        elif move == "shrink":
            queues.limit = max(1, queues.limit - 2)

    assert confirmed == list(range(len(confirmed)))
