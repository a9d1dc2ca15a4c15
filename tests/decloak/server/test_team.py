"""The whole promise, with real processes, killed outright, and librdkafka as the reader."""

import json
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import httpx

from agents.broker.java import JavaBroker, free_port
from decloak.review import moderators
from tests.support.outside import DECLOAK, Kafka, wait_for
from tests.support.review import Review
from tests.support.verdicts import verdict

NAMES = ("a", "b", "c")
ITEMS = 150


def until_answered(api, path, body):
    """As the page does: the same request again, until the server answers it."""
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if (response := api.post(path, json=body)).status_code < 500:
                return response
        time.sleep(0.2)
    raise TimeoutError(path)


def test_three_moderators_empty_the_queue_through_a_killed_server_and_a_broker_outage(
    java, database_url, client
):
    port, confirmed, permits, finished = free_port(), [], threading.Semaphore(0), threading.Event()
    with ExitStack() as stack:
        with closing(Review(database_url)) as review:
            apis = {
                name: client(f"http://127.0.0.1:{port}", review.write(moderators.add, name)) for name in NAMES
            }
        broker = stack.enter_context(closing(JavaBroker()))

        def start_server():
            options = ["--profile", "fast", "--port", str(port), "--partitions", "2", "--lease-seconds", "5"]
            command = [*DECLOAK, "serve", "--broker", broker.address, "--database", database_url, *options]
            server = stack.enter_context(subprocess.Popen(command))
            stack.callback(server.kill)
            return server

        def status():
            with suppress(httpx.TransportError):
                return apis["a"].get("/internal/status").json()

        def work(name):
            while permits.acquire() and not finished.is_set():
                claimed = until_answered(apis[name], "/v1/queue/claim", {})
                if claimed.status_code == 200:
                    choice = {"item": claimed.json()["item"], "action": "block", "label": "offensive"}
                    answer = until_answered(apis[name], "/v1/decisions", choice)
                    if answer.status_code == 200:
                        confirmed.append(answer.json())
                        continue
                    assert answer.json()["error"]["code"] in ("held", "already_decided")  # the lease ran out
                time.sleep(0.2)
                permits.release()

        def let_decide(count, wait_for_total):
            permits.release(count)
            wait_for(
                lambda: len(confirmed) >= wait_for_total or any(each.done() for each in working), pause=0.005
            )

        broker.start()
        kafka = Kafka(broker.address)
        kafka.create("comments.labeled")
        verdicts = [verdict(str(number)).to_json() for number in range(ITEMS)]
        kafka.send("comments.labeled", verdicts[:120] + verdicts[:30])
        server = start_server()
        wait_for(lambda: (now := status()) and now["progress"]["pending"] == 120)
        threads = stack.enter_context(ThreadPoolExecutor(len(NAMES)))
        stack.callback(permits.release, len(NAMES))
        stack.callback(finished.set)
        working = [threads.submit(work, name) for name in NAMES]

        let_decide(30, wait_for_total=30)
        wait_for(lambda: not status()["progress"]["unpublished"])
        broker.stop(abruptly=True)
        let_decide(60, wait_for_total=60)
        server.kill()  # in the middle of their work, and with decisions that Kafka has not got
        server.wait()
        start_server()
        wait_for(lambda: len(confirmed) == 90)
        assert "Kafka" in status()["kafka"]["problem"]
        assert status()["progress"]["unpublished"]["decisions"] == 60

        broker.start()
        kafka.send("comments.labeled", verdicts[100:])
        let_decide(ITEMS - 90, wait_for_total=ITEMS)
        assert not any(each.done() and each.result() for each in working)
        wait_for(lambda: not status()["progress"]["unpublished"] and not status()["kafka"]["problem"])
        assert status()["progress"]["pending"] == 0
        published = [
            (each.key().decode(), json.loads(each.value())) for each in kafka.read("comments.decisions")
        ]
        feedback = kafka.values("comments.feedback")

    once_each = Counter(map(str, range(ITEMS)))
    assert Counter(key for key, _ in published) == Counter(each["id"] for each in feedback) == once_each
    assert dict(published) == {each["id"]: each for each in confirmed}
    assert {each["moderator"] for each in confirmed} == set(NAMES)
