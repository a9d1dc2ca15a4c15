import json
from pathlib import Path

import pytest
from rich.console import Console
from typer.testing import CliRunner

from decloak.cli import app
from decloak.output.reports import print_classification

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[3] / "examples"
LABELLED = EXAMPLES / "labelled.csv"


def decloak(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], env={"DECLOAK_PROFILE": "fast"})


def report(*arguments):
    result = decloak("evaluate", *arguments)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_recipe_trains_a_model_that_the_stages_use(tmp_path):
    model = tmp_path / "model"
    result = decloak("train", EXAMPLES / "recipe.toml", "--output", model, "--without", "lstm", "--seed", 3)
    assert result.exit_code == 0, result.output
    assert "22 comments" in result.stderr and "2 toxic" in result.stderr
    plan = json.loads((model / "checkpoint.json").read_text())["plan"]
    assert (plan["architecture"]["lstm"], plan["schedule"]["seed"], plan["schedule"]["weighted_loss"]) == (
        False,
        3,
        True,
    )
    assert list(tmp_path.iterdir()) == [model]
    assert report(LABELLED, "--model", model)["toxic_macro_f1"] > 0.8


def test_a_report_suggests_a_threshold_and_draws_the_curve(tmp_path):
    found = report(LABELLED, "--precision", 0.9, "--curve", tmp_path / "curve.svg")
    assert found["rows"] == sum(own["rows"] for own in found["domains"].values()) == 18
    assert found["suggestion"]["precision"] >= 0.9
    assert (tmp_path / "curve.svg").read_text().startswith("<svg")


def test_bad_rows_are_reported_and_a_domain_stays_text(tmp_path):
    rows = ['{"text": "蠢货", "label": 1, "domain": "[bold]x"}', "nonsense", '{"text": "ไอ้โง่", "label": 1}']
    (tmp_path / "a.jsonl").write_text("\n".join(rows), encoding="utf-8")
    result = decloak("evaluate", tmp_path / "a.jsonl")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["rows"], found["unassessed"], "line 2" in result.stderr) == (
        3,
        1,
        1,
        True,
    )
    console = Console(record=True, width=100)
    print_classification(found, console)
    assert "[bold]x" in console.export_text()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["train", LABELLED, "--output", EXAMPLES], 2, "already holds something"),
        (["train", LABELLED, "--output", "new", "--label-field", "verdict"], 1, "no row has a 'verdict'"),
        (["train", LABELLED, "--output", "new", "--label", "1=bad"], 2, "VALUE=LABEL"),
        (
            ["adapt", LABELLED, "--output", "new", "--model", "nowhere"],
            1,
            "nowhere/checkpoint.json cannot be read",
        ),
        (["evaluate", "missing.csv"], 1, "missing.csv: cannot be read"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, monkeypatch, arguments, status, message):
    monkeypatch.chdir(tmp_path)
    result = decloak(*arguments)
    assert (result.exit_code, message in result.stderr) == (status, True), result.stderr
    assert list(tmp_path.iterdir()) == []
