import csv
import json
import os
import signal
import subprocess
from contextlib import closing

import httpx
import pytest
from typer.testing import CliRunner

from decloak.cli import app
from decloak.logs import configure_logs
from decloak.review import moderators
from tests.support.outside import DECLOAK, Kafka, wait_for
from tests.support.review import Review
from tests.support.verdicts import verdict

BOTH = "--author-field", "author", "--thread-field", "thread"


@pytest.fixture
def decloak():
    yield lambda *arguments: CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    configure_logs()


@pytest.fixture
def review(data_folder):
    """The default database."""
    with closing(Review(f"sqlite:///{data_folder}/comments.sqlite3")) as opened:
        yield opened


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


def lines(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_key_is_printed_once_stored_hashed_and_revoked(decloak, review, data_folder):
    key = decloak("moderators", "add", "Mod").stdout.strip()
    assert review.read(moderators.owner_of, key) == "Mod" and key.encode() not in on_disk(data_folder)
    assert [decloak("moderators", "add", name).exit_code for name in ("mod", "local", " ", "a\x1b")] == [
        1
    ] * 4
    assert [each["name"] for each in lines(decloak("moderators", "list"))] == ["Mod"]
    assert [decloak("moderators", "remove", "mod").exit_code for _ in range(2)] == [0, 1]
    assert review.read(moderators.owner_of, key) is None
    assert review.read(moderators.owner_of, decloak("moderators", "add", "MOD").stdout.strip()) == "Mod"


def test_forget_takes_the_text_off_the_disk(decloak, review, data_folder):
    review.add(
        verdict("1", text="SECRET"),
        verdict("kept"),
        *(verdict(f"x{n}", text="SECRET", author="x") for n in range(600)),
    )
    review.decide(verdict("1", text="SECRET"), "block", label="hate")
    assert lines(decloak("feedback", "--stored")) == [{"id": "1", "text": "SECRET", "label": "hate"}]
    assert decloak("forget").exit_code == 2
    assert "no database" in decloak("forget", "1", "--prefix", "other").stderr
    assert "erased 600" in decloak("forget", "1", "--author", "x").stderr
    assert review.waiting() == ["kept"] and b"SECRET" not in on_disk(data_folder)


def traffic():
    calm = [verdict(f"c{n}", "allow", author=f"u{n}", thread=f"t{n % 4}") for n in range(400)]
    return calm + [verdict(f"r{n}", "block", author="xy"[n % 2], thread="t0") for n in range(6)]


def test_a_report_on_a_file_of_verdicts_leaves_out_what_was_overturned(decloak, review, tmp_path):
    (tmp_path / "v.jsonl").write_bytes(b"\n".join(each.to_json() for each in traffic()))
    review.add(traffic()[-1])
    review.decide(traffic()[-1], "allow")
    offender, pile_on = lines(decloak("report", tmp_path / "v.jsonl", *BOTH))
    assert (offender["author"], offender["strikes"], pile_on["thread"], pile_on["abusive"]) == (
        "x",
        3,
        "t0",
        6,
    )
    assert (
        "Repeat offenders"
        in decloak("report", tmp_path / "v.jsonl", *BOTH, "--output-format", "table").stdout
    )
    assert (
        "no comment has the field 'user'"
        in decloak("report", tmp_path / "v.jsonl", "--author-field", "user").stderr
    )
    assert decloak("report", tmp_path / "v.jsonl").exit_code == 2


def test_a_report_moderates_a_table_and_reads_its_times(decloak, tmp_path):
    times = ["2024/9/17 16:01", "2024-09-18T00:05:00+08:00", "1726589400"]
    rows = [f"=a;{time};你就是个傻逼" for time in times] + ["b;2024/9/17 16:01;今天天气不错"]
    (tmp_path / "c.csv").write_text("\n".join(["User;When;Text", *rows]), encoding="utf-8")
    command = "report", tmp_path / "c.csv", "--author-field", "user", "--profile", "fast", "--time-field"
    assert decloak(*command, "when", "--output", tmp_path / "out.csv").exit_code == 0
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["author"], row["first_at"], row["last_at"]) == ("'=a", "2024-09-17 16:01", "2024-09-17 16:10")
    assert "which is no time" in decloak(*command, "user").stderr


def test_a_report_on_a_range_of_the_topic_heeds_its_decisions(
    decloak, kafka_broker, kafka_prefix, sqlite_url
):
    kafka, command = (
        Kafka(kafka_broker),
        ("report", "--broker", kafka_broker, "--prefix", kafka_prefix, *BOTH),
    )
    with closing(Review(sqlite_url)) as elsewhere:
        elsewhere.add(traffic()[-2])
        overturned = elsewhere.decide(traffic()[-2], "allow")
    for topic, records in (("labeled", traffic()), ("decisions", [overturned])):
        kafka.create(f"{kafka_prefix}.{topic}", 1)
        kafka.send(f"{kafka_prefix}.{topic}", [each.to_json() for each in records])
    assert [each.get("author") or each["thread"] for each in lines(decloak(*command))] == ["y", "t0"]
    assert lines(decloak(*command, "--offsets", "0:400")) == []


def test_the_demo_serves_a_queue_and_a_pile_on_and_leaves_nothing_behind(java, tmp_path):
    env = os.environ | {"TMPDIR": str(tmp_path), "DECLOAK_DATABASE": f"sqlite:///{tmp_path}/decloak-real"}
    command = [*DECLOAK, "demo", "--serve", "--profile", "fast", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as demo:
        try:
            with httpx.Client(base_url=demo.stdout.readline().strip(), trust_env=False, timeout=60) as api:
                wait_for(lambda: api.get("/v1/threads").json()["threads"], pause=0.5)
                assert api.post("/v1/queue/claim").json()["verdict"]["source"]["topic"] == "comments"
        finally:
            demo.send_signal(signal.SIGTERM)
    assert demo.returncode == 0
    assert list(tmp_path.glob("decloak-*")) == []
