import csv
import io

import pytest
from rich.console import Console

from decloak.cli.explain import _print as print_explanation
from decloak.files.spreadsheet import CsvWriter
from decloak.output.terminal import TableWriter, highlighted
from pipeline.explain import Explanation
from pipeline.records import Span, Verdict


def verdict(text, spans=(), **changes):
    fields = {
        "id": "1", "text": text, "unveiled": text, "spans": spans, "language": "zh", "unassessed": None,
        "versions": {}, "source": None, "processed_at": 0, "meta": {}, "label": "offensive",
        "scores": {"normal": 0.1, "offensive": 0.8, "hate": 0.1}, "action": "review", "rule": "offensive",
        "domain": "general",
    }  # fmt: skip
    return Verdict(**fields | changes)


def spreadsheet(*verdicts):
    stream = io.BytesIO()
    CsvWriter(stream, Verdict).write(verdicts)
    assert stream.getvalue().startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(stream.getvalue().decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1"])
def test_no_cell_runs_as_a_formula(text):
    (row,) = spreadsheet(verdict(text, id=text))
    assert row["id"] == row["text"] == row["unveiled"] == f"'{text}"


def test_a_spreadsheet_keeps_chinese_meta_and_unassessed_rows():
    unread = verdict("x", label=None, scores=None, unassessed="language")
    first, second = spreadsheet(verdict('辣鸡,"a"\nb', meta={"用户": 1}), unread)
    assert (first["text"], first["meta"], first["offensive"]) == ('辣鸡,"a"\nb', '{"用户":1}', "0.8")
    assert (second["label"], second["offensive"], second["unassessed"]) == ("", "", "language")


def test_a_table_shows_markup_and_escapes_as_text():
    console = Console(file=io.StringIO(), width=200)
    TableWriter(console, Verdict).write(
        [verdict("[red]a[/b] :pig: \x1b]0;title\x07\u202eb", id="\x1b[2J[/]")]
    )
    shown = console.file.getvalue()
    assert "[red]a[/b] :pig: \ufffd]0;title\ufffd\ufffdb" in shown
    assert "\x1b" not in shown


def test_a_table_shows_a_policys_further_action():
    console = Console(file=io.StringIO(), width=200)
    TableWriter(console, Verdict).write([Verdict.from_json(verdict("a", action="hide").to_json())])
    assert "hide" in console.file.getvalue()


def test_the_highlight_lies_on_the_cloak_and_on_its_word():
    spans = [Span(2, 7, "shabi", "傻逼", "pinyin", "insult", 3, 0.9)]
    for restored, plain, marked in [(False, "🙃 shabi!", "shabi"), (True, "🙃 傻逼!", "傻逼")]:
        text = highlighted("🙃\nshabi!", spans, restored=restored)
        assert (text.plain, [text.plain[each.start : each.end] for each in text.spans]) == (plain, [marked])


RELEASED = "id,text,unveiled,spans,language,unassessed,label,normal,offensive,hate,domain,action,rule,meta"
HARMS = {"threat": 0.75, "doxxing": 0.25, "sexual": 0.0}


def test_harms_follow_the_released_columns():
    judged, without = spreadsheet(verdict("a", harms=HARMS), verdict("b"))
    assert ",".join(judged) == f"{RELEASED},threat,doxxing,sexual"
    assert ([judged[harm] for harm in HARMS], without["threat"]) == (["0.75", "0.25", "0.0"], "")


@pytest.mark.parametrize("header", [RELEASED, f"{RELEASED},threat,doxxing,sexual"])
def test_a_resumed_spreadsheet_keeps_the_columns_that_it_began_with(header):
    stream = io.BytesIO(f"\ufeff{header}\r\n".encode())
    CsvWriter(stream, Verdict, resumed=True).write([verdict("a", harms=HARMS)])
    heading, row = csv.reader(stream.getvalue().decode("utf-8-sig").splitlines())
    assert (",".join(heading), len(row)) == (header, len(heading))


def test_a_table_shows_the_likely_harms():
    console = Console(file=io.StringIO(), width=200)
    TableWriter(console, Verdict).write([verdict("a", harms=HARMS)])
    assert "threat 0.75" in console.file.getvalue() and "doxxing" not in console.file.getvalue()


def test_an_explanation_shows_every_harm():
    console = Console(file=io.StringIO(), width=200)
    print_explanation(Explanation(verdict=verdict("a", harms=HARMS), candidates=(), attention=()), console)
    assert "threat 0.75, doxxing 0.25, sexual 0.00" in console.file.getvalue()
