import csv
import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

from decloak.cli import app
from decloak.feedback import RejectedRewrite
from decloak.review import proposals
from tests.support import slang
from tests.support.review import Review
from tests.support.verdicts import verdict


@pytest.fixture
def discover(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "day.jsonl").write_text(
        "".join(json.dumps({"text": each}) + "\n" for each in slang.comments())
    )
    return lambda *options: CliRunner().invoke(app, ["discover", *options], env={"COLUMNS": "160"})


def printed(result):
    return {each["surface"]: each for each in map(json.loads, result.stdout.splitlines())}


def test_proposals_are_printed_and_stored_and_a_rejected_one_does_not_return(discover, sqlite_url):
    result = discover("day.jsonl", "--database", sqlite_url, "--top", "4")
    found = printed(result)
    assert (result.exit_code, set(found)) == (0, {*slang.DISGUISES, slang.COINAGE})
    assert [each["score"] for each in found.values()] == sorted(
        (each["score"] for each in found.values()), reverse=True
    )
    assert (found["犬荚"]["word"], found["犬荚"]["count"], len(found["犬荚"]["examples"])) == ("全家", 6, 5)
    assert set(found["犬荚"]["examples"]) < {text for text in slang.comments() if "犬荚" in text}

    with closing(Review(sqlite_url)) as review:
        stored = review.read(proposals.listed, "pending", 100)
        assert [each.to_dict() for each in stored] == list(found.values())
        review.write(proposals.decide, proposals.key_of(stored[0]), "rejected", "a")
        for at, text in enumerate(["沙比酱", "沙比好吃", "沙比，买"]):
            review.add(misread := verdict(str(at), text=text))
            review.decide(misread, "allow", rejected=(RejectedRewrite(0, 2, "傻逼"),))
    again = printed(discover("day.jsonl", "--database", sqlite_url))
    assert found.keys() - again.keys() == {stored[0].surface} and again["沙比"]["kind"] == "allow"


def test_a_bad_row_costs_only_itself_and_nothing_is_stored_when_told_so(discover, tmp_path, data_folder):
    with (tmp_path / "day.jsonl").open("a") as file:
        file.write("{\n")
    result = discover("day.jsonl", "--no-store", "--output", "words.csv")
    with (tmp_path / "words.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["surface"]: row["word"] for row in csv.DictReader(file)}["犬荚"] == "全家"
    assert result.exit_code == 3 and not data_folder.exists()


def test_a_terminal_gets_a_table(discover):
    lines = discover("day.jsonl", "--database", "off", "--output-format", "table").stdout.splitlines()
    assert any("犬荚" in line and "全家" in line for line in lines)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["day.jsonl", "--since", "7d"], 2, "not both"),
        (["day.jsonl", "--output", "day.jsonl"], 2, "overwrite"),
        (["day.jsonl", "--output", "no/such/folder.jsonl"], 1, "cannot be written"),
        (["day.jsonl", "--profile", "quick"], 2, "--profile"),
        (["none.jsonl"], 1, "none.jsonl"),
    ],
)
def test_mistakes_are_named_before_any_work(discover, options, status, cause):
    result = discover(*options)
    assert result.exit_code == status and cause in result.stderr
