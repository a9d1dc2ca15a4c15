import socket
import threading

from tests.agents.support import BatchGate, comments, metric, probes


def test_a_loading_worker_is_alive_but_not_ready(prefix, start):
    loaded = threading.Event()
    worker = start("match", hooks={"match": lambda _: loaded.wait(240)})

    assert probes(worker) == (200, 503)
    loaded.set()
    assert probes(worker.ready()) == (200, 200)


def test_both_probes_fail_while_a_worker_has_stopped_consuming(kafka, prefix, start):
    gate = BatchGate()
    worker = start("match", hooks={"match": gate}, stall_seconds=3).ready()
    kafka.send(prefix, comments(50))

    worker.until(lambda: probes(worker) == (503, 503) and metric(worker, "lag") == 50)
    gate.opened.set()
    worker.until(lambda: probes(worker) == (200, 200) and metric(worker, "lag") == 0)


def test_workers_share_a_host_and_one_without_partitions_is_healthy(kafka, kafka_prefix, start):
    kafka.create(kafka_prefix, partitions=1)
    workers = [start("match").ready(), start("match").ready()]

    assert workers[0].worker.health_port != workers[1].worker.health_port
    assert [probes(each) for each in workers] == [(200, 200)] * 2


def test_a_taken_port_is_named(prefix, start):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--health-port" in str(start("match", health_port=taken.getsockname()[1]).failure())


def test_metrics_count_what_reached_the_topics(kafka, prefix, start):
    kafka.send(prefix, [{"text": "你就是个沙比"}, {"text": "谢谢"}, b"{", (None, {"key": "gone"}), {"a": 1}])
    worker = start(only=["a=null"])
    worker.until(lambda: kafka.drained(prefix))

    outcomes = [
        metric(worker, "records_total", stage="match", outcome=o)
        for o in ("passed", "dead", "tombstone", "skipped")
    ]
    assert outcomes == [2, 1, 1, 1]
    assert metric(worker, "dead_letters_total", reason="not_json") == 1
    assert metric(worker, "cloaks_total", cloak="homophone") == 1
    assert (metric(worker, "labels_total"), metric(worker, "labels_total", label="normal")) == (2, 1)
    assert metric(worker, "model_seconds_sum", stage="classify") > 0
    assert metric(worker, "batch_fill_sum", stage="match") > 0
