"""`run`, `send`, `watch`, `broker` and `demo` as a user runs them."""

import json
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from decloak.cli.demo import SAMPLES
from tests.support.outside import DECLOAK, Kafka, WorkerProcess, http_get, wait_for


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def judgements(output):
    return {
        each["id"]: [each[k] for k in ("unveiled", "spans", "label", "action", "meta")]
        for each in lines(output)
    }


def test_the_stream_gives_what_moderate_gives_logs_no_text_and_drains_on_sigterm(
    decloak, kafka, prefix, tmp_path
):
    file = tmp_path / "comments.csv"
    file.write_text(
        "floor,留言\n" + "".join(f"{n},{text}\n" for n, text in enumerate(SAMPLES)), encoding="utf-8"
    )
    worker = WorkerProcess(tmp_path / "log", "--log-level", "debug", env=decloak.env)
    try:
        assert decloak("send", file, "--text-field", "留言").exit_code == 0
        kafka.send(prefix, [b'{"text": "classic secret'])
        worker.event("dead_letter")
        watched = decloak("watch", "--from-start", "--count", len(SAMPLES))
    finally:
        status = worker.end(signal.SIGTERM)

    assert judgements(watched.stdout) == judgements(decloak("moderate", file, "--text-field", "留言").stdout)
    assert len(lines(watched.stdout)) == len(SAMPLES)
    assert status == 0 and kafka.drained(prefix)
    log = json.dumps(lines(worker.log.read_text()), ensure_ascii=False)
    assert "classic" not in log and "辣鸡" not in log


def test_log_text_lets_a_dead_letters_text_and_a_verdicts_into_the_log(decloak, kafka, prefix, tmp_path):
    kafka.send(prefix, [b'{"text": "unfinished', {"text": "你好"}])
    worker = WorkerProcess(tmp_path / "log", "--log-text", "--log-level", "debug", env=decloak.env)
    try:
        assert worker.event("dead_letter")["text"] == '{"text": "unfinished'
        assert worker.event("verdict")["text"] == "你好"
    finally:
        worker.end(signal.SIGTERM)


def test_send_reports_what_it_could_not_send_and_sends_the_rest(decloak, kafka, prefix):
    rows = [{"text": "x" * 1_100_000}, {"text": "好"}]
    result = decloak("send", input="".join(json.dumps(row) + "\n" for row in rows))

    assert result.exit_code == 3 and "comment 1: " in result.stderr
    assert kafka.values(prefix) == [{"id": "2", "text": "好"}]


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize("command", ["send --text hi", "watch", "replay", "dead list", "dead resend"])
def test_a_broker_that_does_not_answer_gives_one_line(decloak, closed_port, command):
    result = decloak(*command.split(), "--broker", f"127.0.0.1:{closed_port}")

    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and "does not answer" in line and "decloak broker" in line


def demo(**env):
    return subprocess.run(
        [*DECLOAK, "demo", "--profile", "fast"], env=os.environ | env, capture_output=True, text=True
    )


def test_the_demo_goes_through_kafka(kafka_broker):
    result = demo()

    assert result.returncode == 0, result.stderr
    verdicts = lines(result.stdout)
    assert [(each["text"], each["source"]["topic"]) for each in verdicts] == [
        (s, "comments") for s in SAMPLES
    ]


@pytest.mark.slow
def test_without_a_broker_the_demo_says_so_and_runs_in_process(tmp_path):
    result = demo(DECLOAK_KAFKA_RUNTIME="java", PATH=str(tmp_path))

    (line,) = result.stderr.splitlines()
    assert result.returncode == 0 and "Java 17" in line and "in this process" in line
    assert [(each["text"], each["source"]) for each in lines(result.stdout)] == [(s, None) for s in SAMPLES]


def test_the_broker_command_keeps_its_data_and_leaves_no_process(java, tmp_path):
    command = [*DECLOAK, "broker", "--port", "0", "--data", tmp_path / "数据 dir"]
    for visit in 1, 2:
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, env=os.environ | {"DECLOAK_KAFKA_RUNTIME": "java"}
        ) as broker:
            try:
                kafka = Kafka(broker.stdout.readline().decode().strip())
                children = psutil.Process(broker.pid).children()
                if visit == 1:
                    kafka.create("kept")
                kafka.send("kept", [{"visit": visit}])
                assert len(kafka.values("kept")) == visit
            finally:
                broker.terminate()
        assert broker.returncode == 0 and children and not any(child.is_running() for child in children)


HANGING_WORKER = """
import sys, time
from decloak.cli import main
from pipeline.matching.stage import MatchStage
def hang(stage, batch, real=MatchStage.__call__):
    if batch[0].source:
        print("hanging", file=sys.stderr, flush=True)
        time.sleep(9999)
    return real(stage, batch)
MatchStage.__call__ = hang
main()
"""


def test_a_worker_that_hangs_in_its_first_batch_fails_liveness_and_still_exits(decloak, kafka, prefix):
    kafka.send(prefix, [{"text": "好"}])
    options = ["--stage", "match", "--stall-seconds", "2", "--drain-seconds", "1"]
    command = [sys.executable, "-c", HANGING_WORKER, "run", *options]
    with subprocess.Popen(command, env=decloak.env, stderr=subprocess.PIPE, text=True) as worker:
        try:
            port = json.loads(worker.stderr.readline())["health_port"]
            assert "hanging\n" in worker.stderr
            wait_for(lambda: http_get(port, "/healthz")[0] == 503)
            worker.terminate()
            assert worker.wait(120) == 1 and "Could not stop" in worker.stderr.read()
        finally:
            worker.kill()
    assert kafka.backlog(prefix, "match") == 1
