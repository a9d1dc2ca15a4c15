import json

import pytest
from typer.testing import CliRunner

from decloak.cli import app

TABLE = "word,severity,notes\n杠精怪,3,\n天气,,\n傻逼,1,\n!nmsl,,\n楼主,9,\n"
COMMENTS = "今天天气不错\n明天的天气怎么样\n天气这么好你个废物蠢货给我滚\n这个杠精怪\n晚安\n"


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "comments.txt").write_text(COMMENTS, encoding="utf-8")

    def run(content, *options):
        (tmp_path / "words.txt").write_text(content, encoding="utf-8")
        arguments = ["lexicon", "check", "words.txt", *options]
        return CliRunner().invoke(app, arguments, env={"DECLOAK_PROFILE": "fast", "COLUMNS": "160"})

    return run


def test_it_shows_what_was_read_overridden_and_skipped(check):
    result = check(TABLE)
    report = json.loads(result.stdout)
    assert report["columns"] == {"word": "word", "severity": "severity", "notes": None}
    assert [(each["word"], each["ordinary"]) for each in report["added"]] == [
        ("杠精怪", False),
        ("天气", True),
    ]
    word, alias = report["overrides"]
    assert "sb" in word["before"]["aliases"] and (word["after"]["aliases"], word["after"]["severity"]) == (
        [],
        1,
    )
    assert (alias["word"], alias["after"]) == ("nmsl", {"phrase": "nmsl"})
    assert [each["word"] for each in report["everyday"]] == ["天气"]
    assert ([each["place"] for each in report["skipped"]], result.exit_code) == (["line 6"], 3)


def test_a_plain_word_overrides_nothing_and_a_repeat_counts_once(check):
    result = check("傻逼\n杠精怪\n杠精怪\n", "--lexicon", "bundled", "--lexicon", "./words.txt")
    report = json.loads(result.stdout)
    assert (report["already_listed"], len(report["added"]), report["overrides"]) == (["傻逼"], 1, [])
    assert (report["after"], report["fires"], result.exit_code) == (["bundled"], None, 0)


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--lexicon", "words.txt"]])
def test_words_are_ranked_by_the_harmless_comments_that_they_fire_on(check, options):
    report = json.loads(check("晚安\n天气\n铁憨憨怪", "--against", "comments.txt", *options).stdout)
    counts = [(each["word"], each["comments"], each["harmless"], each["flagged"]) for each in report["fires"]]
    assert counts == [("天气", 3, 2, 0), ("晚安", 1, 1, 0)]
    assert (report["comments"], report["fires"][0]["example"]) == (5, "今天天气不错")


def test_a_terminal_shows_the_same_with_words_as_text(check):
    shown = check(TABLE + "[red]x,,\n", "--against", "comments.txt", "--output-format", "table").stdout
    for part in "new words: 3", "[red]x", "an alias of 你妈死了", "line 6", "今天天气不错", "ignored":
        assert part in shown


def test_a_file_that_cannot_be_used_fails_with_its_cause(check):
    result = check("a,b\nc,d")
    assert (result.exit_code, "words.txt, line 1: " in result.stderr) == (1, True)
