"""On the shipped models, in `fast` unless a test says otherwise."""

import csv
import itertools
import json
import random
import zipfile
from pathlib import Path

import pytest
from rich.console import Console
from typer.testing import CliRunner

from decloak.cli import app
from decloak.output.adaptation import print_adaptation
from pipeline.classifying.checkpoint import SHIPPED, Checkpoint
from pipeline.training.fixed_set import fixed_set
from recipes.data import written_rows
from tests.support.review import Review
from tests.support.verdicts import verdict

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
LABELLED = ROOT / "examples/labelled.csv"
# Insults that only one site would know. No model flags them.
SLANG = {
    "zh": [f"{who}是{what}" for who in ["你", "楼主", "他", "这人"] for what in ["青瓷茶壶盖", "橘色风铃草"]],
    "en": [
        f"{who} a {what}" for who in ["you are", "he is", "what"] for what in ["teal teapot", "plum kazoo"]
    ],
}


def decloak(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], env={"DECLOAK_PROFILE": "fast"})


def adapted(*arguments):
    result = decloak("adapt", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def moderated(texts, folder, *arguments):
    result = decloak("moderate", table(folder / "asked.csv", [(text, "") for text in texts]), *arguments)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def flagged(texts, folder, *arguments):
    return sum(each["label"] != "normal" for each in moderated(texts, folder, *arguments)) / len(texts)


def figure(report, rows, kind, language="zh"):
    return next(each for each in report["models"][language] if (each["rows"], each["kind"]) == (rows, kind))


def written(label, count):
    """Without threats: to overturn those would rightly fail the check."""
    texts = [row["text"] for row in written_rows("zh") if row["label"] == label and not row["harms"]]
    return random.Random(0).sample(texts, count)


def test_a_model_adapts_to_a_new_group_and_keeps_what_it_knew(tmp_path):
    model = tmp_path / "model"
    report = adapted(LABELLED, "--output", model, "--epochs", 1)
    learned = figure(report, "learned", "abuse")
    assert report["written"] and learned["after"] > learned["before"]
    assert "age" in Checkpoint(model).manifest.domains and list(tmp_path.iterdir()) == [model]
    verdicts = moderated(["你这个蠢货", "我是河南人"], tmp_path, "--model", model)
    assert [each["label"] for each in verdicts] == ["offensive", "normal"]
    print_adaptation(report, console := Console(record=True, width=100))
    assert "harmless talk about groups" in console.export_text()


def test_a_model_that_got_worse_is_written_only_by_force(tmp_path):
    swapped = [(text, "normal") for text in written("offensive", 800)]
    swapped += [(text, "hate") for text in written("normal", 800)]
    arguments = LABELLED, "--source", table(tmp_path / "old.csv", swapped), "--output", tmp_path / "model"
    result = decloak("adapt", *arguments)
    assert (result.exit_code, json.loads(result.stdout)["written"]) == (1, False)
    assert "got worse: it " in result.stderr and "--force" in result.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["old.csv"]
    assert adapted(*arguments, "--force")["written"]
    assert "written by force" in (tmp_path / "model/README.md").read_text(encoding="utf-8")


def test_a_day_of_overturned_flags_is_learned_and_other_abuse_is_still_caught(tmp_path):
    """The flags are real abuse, and so as like the rest as flags can be."""
    texts = written("offensive", 600)
    overturned, others = texts[:288], texts[288:]
    model = tmp_path / "model"
    report = adapted(
        table(tmp_path / "day.csv", [(text, "normal") for text in overturned]), "--output", model
    )
    assert flagged(overturned, tmp_path, "--model", model) < 0.3 * flagged(overturned, tmp_path)
    assert flagged(others, tmp_path, "--model", model) > 0.9 * flagged(others, tmp_path)
    assert figure(report, "held out", "harmless comments")["count"] > 50


def test_two_languages_adapt_two_models_that_one_folder_holds_from_then_on(tmp_path):
    both, again = tmp_path / "both", tmp_path / "again"
    rows = [(text, "offensive") for texts in SLANG.values() for text in texts]
    result = decloak("adapt", table(tmp_path / "a.csv", [*rows, ("ไอ้โง่ มาก", "hate")]), "--output", both)
    assert result.exit_code == 0 and "neither Chinese nor English" in result.stderr, result.output
    unseen = ["主播就是青瓷茶壶盖", "she is a teal teapot"]
    before, after = moderated(unseen, tmp_path), moderated(unseen, tmp_path, "--model", both)
    assert all(
        new["scores"]["normal"] < old["scores"]["normal"] for old, new in zip(before, after, strict=True)
    )
    assert flagged([text for text, _ in rows], tmp_path, "--model", both) == 1

    adapted(table(tmp_path / "b.csv", [("你是紫檀算盘珠", "offensive")]), "--model", both, "--output", again)
    assert Checkpoint(again / "en").manifest == Checkpoint(both / "en").manifest
    assert flagged(["你是紫檀算盘珠", *SLANG["zh"]], tmp_path, "--model", again) == 1


def test_unlabelled_traffic_is_learned_as_harmless_and_sets_a_review_rate(tmp_path):
    places = ["副本", "野区", "中路", "峡谷", "塔下", "河道", "草丛", "高地"]
    jargon = [f"你去{place}捡{count}件垃圾装备" for place, count in itertools.product(places, range(2, 9))]
    texts = written("normal", 2400)
    traffic, later = texts[:1800] + jargon[::2], texts[1800:]
    model = tmp_path / "model"
    file = table(tmp_path / "week.csv", [(text, "") for text in traffic])
    report = adapted(file, "--output", model, "--review-rate", "10%")
    assert 0.09 < report["policy"]["shares"]["review"] <= 0.1
    level = figure(report, "held out", "unlabelled comments")
    assert level["after"] == pytest.approx(level["before"], abs=0.02)
    verdicts = moderated(later, tmp_path, "--model", model, "--policy", model / "policy.toml")
    assert 0.04 < sum(each["action"] == "review" for each in verdicts) / len(later) < 0.18

    def toxicity(*arguments):
        return sum(1 - each["scores"]["normal"] for each in moderated(jargon[1::2], tmp_path, *arguments))

    assert toxicity("--model", model) < 0.7 * toxicity()
    assert jargon[0] not in (model / "rehearsal.json").read_text(encoding="utf-8")


def test_traffic_with_much_abuse_is_not_learned_as_harmless(tmp_path):
    traffic = written("normal", 700) + written("offensive", 80)
    file = table(tmp_path / "week.csv", [(text, "") for text in traffic])
    result = decloak("adapt", file, "--output", tmp_path / "model", "--epochs", 1)
    assert result.exit_code == 0 and "too many to learn them as harmless" in result.stderr, result.output


def test_the_review_database_teaches_and_its_queue_can_be_picked_from(sqlite_url, tmp_path):
    review = Review(sqlite_url)
    decided = [verdict(str(n), text=text) for n, text in enumerate(SLANG["zh"])]
    review.add(*decided, verdict("waits", text="这个不好说"))
    for each in decided:
        review.decide(each, "block")
    review.close()
    adapted("--stored", "--database", sqlite_url, "--output", tmp_path / "model")
    assert flagged(SLANG["zh"], tmp_path, "--model", tmp_path / "model") == 1
    picked = adapted("--stored", "--database", sqlite_url, "--suggest", 5)
    assert picked == {"id": "waits", "text": "这个不好说", "label": None}


def test_suggestions_are_the_least_sure_without_copies_and_are_read_back(tmp_path):
    texts = written("normal", 100) + written("offensive", 100)
    doubts = {each["text"]: abs(each["scores"]["normal"] - 0.5) for each in moderated(texts, tmp_path)}
    least, second, *_ = ranked = sorted(doubts, key=doubts.get)
    file = table(tmp_path / "week.csv", [*((text, "") for text in [*texts, f"{least} "]), (second, "normal")])
    arguments = "adapt", file, "--suggest", 10, "--output", tmp_path / "picked.csv"
    assert decloak(*arguments).exit_code == 0
    with (tmp_path / "picked.csv").open(encoding="utf-8-sig") as picked:
        chosen = [row["text"].strip().lstrip("'") for row in csv.DictReader(picked)]
    assert len(set(chosen)) == 10 and set(chosen) <= set(ranked[:15]) - {second}
    assert "may hold labels" in decloak(*arguments).stderr
    assert len(decloak("adapt", tmp_path / "picked.csv", "--suggest", 20).stdout.splitlines()) == 10


def test_the_tuned_encoder_and_the_harms_outlast_adapting(tmp_path):
    model, balanced = tmp_path / "model", ("--profile", "balanced")
    file = table(tmp_path / "a.csv", [(text, "offensive") for text in SLANG["zh"]])
    adapted(file, "--output", model, *balanced)
    old, new = (Checkpoint(each).manifest.sha256 for each in (SHIPPED["zh"], model))
    assert old["update.safetensors"] == new["update.safetensors"]
    *slang, threat = moderated([*SLANG["zh"], "我要杀了你全家"], tmp_path, "--model", model, *balanced)
    assert {each["label"] for each in slang} == {"offensive"} and threat["harms"]["threat"] > 0.5


def test_a_released_checkpoint_still_adapts(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/released/written/checkpoint.zip") as archive:
        archive.extractall(tmp_path / "old")
    old = Checkpoint(next((tmp_path / "old").rglob("checkpoint.json")).parent)
    assert old.manifest.format == 1
    texts = SLANG[old.manifest.plan.language]
    label = "normal" if flagged(texts, tmp_path, "--model", old.folder) > 0.5 else "hate"
    file = table(tmp_path / "a.csv", [(text, label) for text in texts])
    adapted(file, "--model", old.folder, "--output", tmp_path / "new")
    assert {each["label"] for each in moderated(texts, tmp_path, "--model", tmp_path / "new")} == {label}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--output", "new"], 2, "--stored"),
        ([LABELLED], 2, "--output DIR"),
        ([LABELLED, "--output", "new", "--review-rate", "2"], 2, "as 0.02 or 2%"),
        ([LABELLED, "--output", "new", "--review-rate", "2%"], 2, "needs 500 unlabelled"),
        (["--stored", "--database", "sqlite:///none.db", "--output", "new"], 1, "no database"),
        (["fixed.csv", "--output", "new"], 1, "comments of the fixed set"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    file = table(tmp_path / "fixed.csv", [(each.text, each.label) for each in fixed_set("zh")])
    result = decloak("adapt", *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
    assert list(tmp_path.iterdir()) == [file]
