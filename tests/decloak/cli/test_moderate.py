import csv
import json
import select
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from decloak.cli import app


def decloak(*arguments, **options):
    return CliRunner().invoke(app, [*map(str, arguments)], env={"DECLOAK_PROFILE": "fast"}, **options)


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_bad_rows_are_reported_and_the_rest_are_labelled_in_order():
    lines = '{"id": 9, "text": "你就是个沙比", "n": 1}\n{"text": 3}\nnot json\n{"text": "今天天气不错"}\n'
    result = decloak("moderate", input=lines)
    first, second = records(result.stdout)
    assert (first["id"], first["unveiled"], first["meta"]) == ("9", "你就是个傻逼", {"n": 1})
    assert (first["label"] != "normal", second["id"], second["label"]) == (True, "4", "normal")
    assert result.exit_code == 3
    assert [part in result.stderr for part in ("line 2: ", "line 3: ", "2 of 4 rows refused")] == [True] * 3


@pytest.mark.slow
def test_a_piped_table_under_a_title_is_named_as_the_cause_of_odd_rows():
    table = "Export of Monday\nid,text\n7,你就是个沙比\n"
    guessed, told = decloak("unveil", input=table), decloak("unveil", "--input-format", "csv", input=table)
    assert "line 2 looks like a table's header" in guessed.stderr
    assert (len(records(guessed.stdout)), [each["id"] for each in records(told.stdout)]) == (3, ["7"])
    assert "header" not in decloak("unveil", input="nice\nlike, comment, share\n").stderr


def test_a_chinese_spreadsheet_goes_in_and_comes_out(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_bytes("楼层;留言\r\n5;你就是个沙比\r\n".encode("gb18030"))
    fields = "--text-field", "留言", "--id-field", "楼层"
    result = decloak("unveil", source, "--encoding", "gb18030", *fields, "--output", output)
    assert (result.exit_code, result.stdout) == (0, "")
    assert output.read_text("utf-8-sig").splitlines()[1].startswith('"5","你就是个沙比","你就是个傻逼"')


def test_a_tables_other_columns_return_as_columns():
    table = ",评论,Label,meta.Label,likes,=note,\n0,first\n1,second,spam,x,-3,=1+1,\n"
    result = decloak("moderate", "--input-format", "csv", "--output-format", "csv", input=table)
    header, first, second = csv.reader(result.stdout.splitlines())
    assert header[-6:] == ["sexual", "column 1", "meta.meta.Label", "meta.Label", "likes", "'=note"]
    assert (first[-5:], second[-5:]) == (["0", "", "", "", ""], ["1", "spam", "x", "-3", "'=1+1"])
    assert json.loads(second[header.index("meta")])["Label"] == "spam"


@pytest.mark.parametrize(
    "export",
    [
        '<?xml version="1.0"?><i><d p="3,1,25,0,0,0,x,7">前排</d><d p="4,1,25,0,0,0,y,8">你这个沙比</d></i>',
        '{"total": 2, "list": [{"id": 7, "content": "前排"}, {"id": 8, "content": "你这个沙比"}]}',
    ],
)
def test_an_export_gives_a_verdict_for_each_comment(export):
    result = decloak("moderate", input=export)
    found = [(each["id"], each["unveiled"]) for each in records(result.stdout)]
    assert (found, result.exit_code) == ([("7", "前排"), ("8", "你这个傻逼")], 0)


def test_a_workbook_is_not_written(tmp_path):
    result = decloak("unveil", "--text", "a", "--output", tmp_path / "out.xlsx")
    assert (result.exit_code, "name a .csv file" in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.csv"], 1, "missing.csv: cannot be read"),
        (["--text", "a", "--lexicon", "missing.txt"], 1, "missing.txt: cannot be read"),
        (["--text", "a", "--profile", "slow"], 2, "--profile: should be"),
        (["other.txt", "--text", "a"], 2, "not both"),
        (["kept.txt"], 2, "would overwrite the input"),
    ],
)
def test_a_failure_is_one_line_and_leaves_the_output_alone(arguments, status, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.txt").write_text("kept")
    result = decloak("unveil", *arguments, "--output", "kept.txt")
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, message in line, (tmp_path / "kept.txt").read_text()) == (status, True, "kept")


@pytest.mark.slow
def test_a_piped_line_is_answered_before_the_next_arrives():
    command = [sys.executable, "-m", "decloak", "unveil", "--profile", "fast"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        try:
            for text in ("你就是个沙比", "second"):
                process.stdin.write(f"{text}\n".encode())
                assert select.select([process.stdout], [], [], 120)[0]
                assert json.loads(process.stdout.readline())["text"] == text
        finally:
            process.stdin.close()
    assert process.returncode == 0


@pytest.mark.slow
def test_help_imports_neither_torch_nor_faust():
    command = [sys.executable, "-X", "importtime", "-m", "decloak", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "moderate" in result.stdout and "typer" in imported
    assert not imported & {"torch", "faust"}
