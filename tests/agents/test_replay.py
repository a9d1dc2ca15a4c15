import csv
import itertools
import json
import subprocess
import time

import pytest

from agents.replay.job import BATCH_RECORDS, ReplayStep
from tests.agents.support import comments
from tests.support.checkpoints import always, point
from tests.support.outside import DECLOAK, wait_for


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_range_goes_to_a_topic_and_no_group_is_touched(decloak, kafka, prefix, start):
    kafka.send(prefix, [(each, {"partition": 0, "key": "k"}) for each in comments(10)])
    worker = start("match")
    worker.until(lambda: kafka.backlog(prefix, "match") == 0)
    worker.stop()
    kafka.send(prefix, [(each, {"partition": 0, "key": "k"}) for each in [b"{", *comments(10, 10)]])

    result = decloak("replay", "--offsets", "7:14", "--to-topic", f"{prefix}.again", "--name", "june")

    assert (result.exit_code, result.stdout) == (3, "")
    verdicts = kafka.values(f"{prefix}.again")
    assert [(each["id"], each["source"]["replay"]) for each in verdicts] == [
        (str(n), "june") for n in range(7, 13)
    ]
    assert [each.value() for each in kafka.read(f"{prefix}.again.dead")] == [b"{"]
    assert kafka.committed(prefix, "match") == {0: 10}
    groups = [group.group_id for group in kafka.admin.list_consumer_groups().result().valid]
    assert [name for name in groups if prefix in name] == [f"decloak.{prefix}.match"]


def test_shares_cover_a_plain_text_topic_once(decloak, kafka, prefix):
    kafka.send(prefix, [(f"你就是个沙比{number}", {"partition": number % 3}) for number in range(9)])

    halves = [
        lines(decloak("replay", prefix, "--value-format", "text", "--share", s).stdout)
        for s in ("1/2", "2/2")
    ]

    assert [len(half) for half in halves] == [6, 3]
    assert sorted(each["unveiled"] for each in halves[0] + halves[1]) == [
        f"你就是个傻逼{n}" for n in range(9)
    ]
    assert len({each["source"]["replay"] for each in halves[0] + halves[1]}) == 1


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_killed_replay_resumes_to_its_first_end_with_each_verdict_once(
    decloak, kafka, prefix, tmp_path, name
):
    kafka.send(prefix, comments(4000))
    output, checkpoint = tmp_path / name, tmp_path / "progress.json"
    arguments = ["replay", "--since", "1h", "--output", output, "--checkpoint", checkpoint]

    def saved():
        return checkpoint.exists() and json.loads(checkpoint.read_bytes())["verdicts"]

    with subprocess.Popen([*DECLOAK, *arguments], env=decloak.env) as first:
        try:
            done = wait_for(saved, pause=0.005)
        finally:
            first.kill()
    assert done < 4000
    with output.open("ab") as file:
        file.write(b'{"half a li')
    kafka.send(prefix, comments(10, 4000))

    result = decloak(*arguments)

    assert result.exit_code == 0 and '"resuming"' in result.stderr and "seconds_left" in result.stderr
    text = output.read_text("utf-8-sig")
    rows = csv.DictReader(text.splitlines()) if name.endswith("csv") else lines(text)
    assert sorted(int(row["id"]) for row in rows) == list(range(4000))
    assert not checkpoint.exists()


def test_compare_reports_what_a_new_lexicon_and_policy_would_change(decloak, kafka, prefix, start, tmp_path):
    kafka.send(prefix, [{"id": "same", "text": text} for text in ("你就是个沙比", "今天天气不错")])
    worker = start()
    worker.until(lambda: kafka.drained(prefix))
    worker.stop()
    kafka.send(prefix, comments(1))
    (lexicon := tmp_path / "words.txt").write_text("废物\n", encoding="utf-8")

    (unchanged,) = lines(decloak("replay", "--compare").stdout)
    assert [unchanged[key] for key in ("compared", "changed", "no_earlier_verdict")] == [2, 0, 1]

    new = tmp_path / "new.jsonl"
    (report,) = lines(decloak("replay", "--compare", "--lexicon", lexicon, "--output", new).stdout)
    assert (report["changed"], report["unveiled_changed"], report["labels"]["normal"]) == (
        1,
        1,
        {"normal": 1},
    )
    assert sum(count for row in report["actions"].values() for count in row.values()) == 2
    (example,) = report["examples"]
    assert (example["before"]["unveiled"], example["after"]["unveiled"]) == ("你就是个傻逼", "你就是个沙比")

    (back,) = lines(decloak("replay", "--against", new).stdout)
    assert (back["compared"], back["changed"]) == (3, 1)


@pytest.fixture
def after_a_batch(monkeypatch):
    """Arranges for something to happen once, when a replay has finished its first batch."""
    run = ReplayStep.run

    def arrange(happen):
        batches = itertools.count()

        def hooked(step, records):
            if records and next(batches) == 1:
                happen()
            return run(step, records)

        monkeypatch.setattr(ReplayStep, "run", hooked)

    return arrange


def crash():
    raise OSError("crashed")


@pytest.mark.parametrize("changed", ["lexicon", "checkpoint", "policy"])
def test_a_resumed_replay_refuses_to_mix_versions(decloak, kafka, prefix, tmp_path, after_a_batch, changed):
    kafka.send(prefix, comments(BATCH_RECORDS + 5))
    lexicon, model, policy, output = (tmp_path / name for name in ("a.txt", "model", "a.toml", "out.jsonl"))
    models = [always(label, tmp_path / label) for label in ("normal", "hate")]

    def lay_out(other=None):
        lexicon.write_text("蠢货" if other == "lexicon" else "废物", encoding="utf-8")
        policy.write_text(f'[[rule]]\nname = "{other == "policy"}"\naction = "allow"')
        point(model, models[other == "checkpoint"])

    arguments = ["replay", "--lexicon", lexicon, "--model", model, "--policy", policy, "--output", output]
    lay_out()
    after_a_batch(crash)
    assert decloak(*arguments).exit_code == 1
    begun = output.read_bytes()

    lay_out(changed)
    refused = decloak(*arguments)
    assert refused.exit_code == 1 and f"{changed} was " in refused.stderr and "--restart" in refused.stderr
    assert output.read_bytes() == begun != b""

    lay_out()
    assert '"resuming"' in decloak(*arguments).stderr
    verdicts = lines(output.read_bytes())
    assert len(verdicts) == BATCH_RECORDS + 5 and len({str(each["versions"]) for each in verdicts}) == 1


def test_a_checkpoint_without_versions_resumes_with_a_warning(
    decloak, kafka, prefix, tmp_path, after_a_batch
):
    kafka.send(prefix, comments(BATCH_RECORDS + 5))
    output, checkpoint = tmp_path / "out.jsonl", tmp_path / "progress.json"
    after_a_batch(crash)
    decloak("replay", "--output", output, "--checkpoint", checkpoint)
    saved = json.loads(checkpoint.read_bytes())
    del saved["versions"], saved["changes_bytes"], saved["comparison"]["right"]
    checkpoint.write_text(json.dumps(saved))

    result = decloak("replay", "--output", output, "--checkpoint", checkpoint)

    assert result.exit_code == 0 and "names no versions" in result.stderr
    assert len(lines(output.read_bytes())) == BATCH_RECORDS + 5


def test_an_edit_does_not_reach_a_replay_that_is_running(decloak, kafka, prefix, tmp_path, after_a_batch):
    kafka.send(prefix, comments(BATCH_RECORDS + 5))
    (lexicon := tmp_path / "words.txt").write_text("废物", encoding="utf-8")
    (policy := tmp_path / "policy.toml").write_text('[[rule]]\nname = "first"\naction = "allow"')

    def edit():
        lexicon.write_text("蠢货", encoding="utf-8")
        policy.write_text('[[rule]]\nname = "second"\naction = "block"')
        time.sleep(1)  # a worker would load them now

    after_a_batch(edit)
    verdicts = lines(decloak("replay", "--lexicon", lexicon, "--policy", policy).stdout)

    assert "second" in policy.read_text() and len({str(each["versions"]) for each in verdicts}) == 1


@pytest.mark.parametrize("name", ["changes.jsonl", "changes.csv"])
def test_every_changed_comment_is_exported_once_through_a_crash(
    decloak, kafka, prefix, tmp_path, after_a_batch, name
):
    count, changes = BATCH_RECORDS + 5, tmp_path / name
    kafka.send(prefix, comments(count))
    decloak("replay", "--model", always("normal", tmp_path / "old"), "--to-topic", f"{prefix}.labeled")
    arguments = ["replay", "--model", always("hate", tmp_path / "new"), "--changes", changes]
    after_a_batch(crash)
    assert decloak(*arguments).exit_code == 1
    with changes.open("ab") as file:
        file.write(b'{"half a li')

    result = decloak(*arguments)

    (report,) = lines(result.stdout)
    assert '"resuming"' in result.stderr and report["changed"] == report["right"]["undecided"] == count
    assert report["versions"].keys() == {"model", "checkpoint"}
    text = changes.read_text("utf-8-sig")
    rows = csv.DictReader(text.splitlines()) if name.endswith("csv") else lines(text)
    assert sorted(int(row["id"]) for row in rows) == list(range(count))


def test_a_failed_set_up_leaves_an_old_output_alone(decloak, prefix, tmp_path):
    (output := tmp_path / "out.jsonl").write_text("kept")

    assert decloak("replay", "--output", output, "--lexicon", tmp_path / "missing.txt").exit_code == 1
    assert output.read_text() == "kept"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--to-topic {prefix}", "no place for verdicts"),
        ("--to-topic a --output b", "not both"),
        ("--since 1h --until 2h", "earlier than"),
        ("--offsets many", "--offsets"),
        ("--output a.csv --changes ./a.csv", "would overwrite"),
        ("--shadow next --output a.csv", "makes no verdicts"),
    ],
)
def test_wrong_usage_is_named(decloak, kafka_prefix, options, cause):
    result = decloak("replay", *options.format(prefix=kafka_prefix).split())

    assert result.exit_code == 2 and cause in result.stderr
