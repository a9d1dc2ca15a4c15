"""Comments as platforms and spreadsheets export them."""

import io
import json
import tracemalloc
import zipfile
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from structlog.testing import capture_logs

from decloak.files import workbooks
from decloak.files.rows import Row, read_rows
from lexicons.tables.lines import MAX_ROW_CHARACTERS
from pipeline.errors import DecloakError

COMMENTS = [{"id": "1", "text": "前排围观"}, {"id": "2", "text": 'a "b" [c], {d}'}]
TEXTS = [each["text"] for each in COMMENTS]


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def rows(content, name=None, field="text", **options):
    stream = (io.BytesIO if name else Pipe)(content if isinstance(content, bytes) else content.encode())
    stream.name = name
    return list(read_rows(stream, [field], ["id"], **options))


def outcome(found):
    return [row.fields.get("text") if isinstance(row, Row) else (row.line, row.fault.reason) for row in found]


@pytest.mark.parametrize("column", ["微博内容", "review", "Review Text", "弹幕内容", "full_text"])
def test_an_exports_name_for_the_text_is_known(column):
    assert outcome(rows(f"user,{column}\nann,hello\n", "a.csv")) == ["hello"]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", None])
@pytest.mark.parametrize(
    "pages",
    [
        [{"comments": COMMENTS}],
        [{"tags": ["a"], "users": [{"name": "b"}], "items": COMMENTS, "total": 2}],
        [{"code": 0, "message": "0", "data": {"page": {"size": 20}, "list": COMMENTS}}],
        [{"pinned": COMMENTS[:1], "latest": COMMENTS[1:]}],
        [{"page": 1, "results": COMMENTS[:1]}, {"page": 2, "results": COMMENTS[1:]}],
    ],
)
def test_comments_come_out_of_their_wrapper(pages, name, indent):
    found = rows("\n".join(json.dumps(page, indent=indent) for page in pages), name)
    assert [(row.number, row.fields) for row in found] == list(enumerate(COMMENTS, 1))


def test_a_wrapper_may_hold_strings_or_nested_fields():
    assert outcome(rows(json.dumps({"tags": ["x"], "comments": TEXTS}))) == TEXTS
    nested = [{"content": {"message": text}} for text in TEXTS]
    assert [row.fields for row in rows(json.dumps({"data": nested}), field="content.message")] == nested


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("key", ["text", "message"])
def test_a_comment_with_replies_is_no_wrapper_and_a_warning_says_so(key, indent):
    with capture_logs() as logs:
        (row,) = rows(json.dumps({key: "mine", "replies": COMMENTS}, indent=indent), "a.json")
    assert row.fields == {"text": "mine", "replies": COMMENTS}
    assert "'replies', which are not judged" in logs[0]["event"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"data": [\n{"text": "a"},\n{"text": oops},\n{"text": "c"}]}', ["a", (3, "not_json"), "c"]),
        ('{"data": [\n{"deleted": true},\n{"text": "b"}]}', [None, "b"]),
        ('{"data": [\n{"text": "a"},\n{"text": "b', ["a", (3, "not_json")]),
        ('{"data": [\n{"text": "a"}],\n"more": ', ["a", (1, "not_json")]),
        ('{\n"words": "a", "tags": []}', [None]),
    ],
)
def test_nothing_in_a_wrapper_goes_missing_in_silence(content, expected):
    assert outcome(rows(content, "a.json")) == expected


@pytest.mark.slow
def test_a_wrapper_on_one_line_streams_in_flat_memory(tmp_path):
    def peak(count):
        path = tmp_path / "export"
        path.write_text(json.dumps({"comments": [{"text": "x" * 20_000}] * count}))
        tracemalloc.start()
        assert sum(isinstance(row, Row) for row in read_rows(path)) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2400) < 1.2 * peak(800)


@settings(max_examples=60)
@given(st.lists(st.text('a辣 ,:"\\\n[]{}', max_size=8), min_size=1), st.sampled_from([None, 1]))
def test_whatever_a_json_writer_wrapped_comes_back(texts, indent):
    wrapper = {"note": texts[0], "tags": texts, "data": {"list": [{"text": text} for text in texts]}}
    assert outcome(rows(json.dumps(wrapper, indent=indent))) == texts


def danmaku(*texts, between=""):
    lines = (f'<d p="{n}.5,1,25,255,1700000000,0,c0ffee,90{n}">{text}</d>' for n, text in enumerate(texts))
    return between.join(['<?xml version="1.0" encoding="UTF-8"?>', "<i><chatid>7</chatid>", *lines, "</i>"])


@pytest.mark.parametrize("name", ["7.xml", "7.txt", None])
@pytest.mark.parametrize("between", ["", "\r\n  "])
def test_each_danmaku_is_a_comment_with_its_own_id(name, between):
    first, second = rows("\ufeff" + danmaku("前排围观", "1 &lt; 2 &amp;", between=between), name)
    assert first.fields == {
        "text": "前排围观", "id": "900", "seconds": "0.5", "mode": "1", "font_size": "25", "color": "255",
        "sent_at": "1700000000", "pool": "0", "sender": "c0ffee",
    }  # fmt: skip
    assert second.fields["text"] == "1 < 2 &"


def test_a_danmaku_that_xml_forbids_costs_no_other():
    long = "x" * (MAX_ROW_CHARACTERS + 1)
    content = danmaku("a\x08b&#x1B;", "R&B", "bad", long, "last").encode().replace(b"bad", b"\xff")
    assert outcome(rows(content)) == ["a b ", "R&B", (1, "bad_encoding"), (1, "too_large"), "last"]


def test_danmaku_that_is_cut_short_says_so():
    assert outcome(rows(danmaku("a", "b", between="\n")[:-9], "a.xml")) == ["a", (4, "not_xml")]


@pytest.mark.parametrize(
    "content", ["<rss><d>a</d></rss>", '<!DOCTYPE i [<!ENTITY a "b">]><i><d>&a;</d></i>']
)
def test_other_xml_is_refused(content):
    with pytest.raises(DecloakError, match="not a Bilibili danmaku file"):
        rows(content, "a.xml")


def test_a_comment_in_italics_is_not_xml():
    assert outcome(rows("<i>so</i> true")) == ["<i>so</i> true"]


def workbook(**sheets):
    book = Workbook()
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(saved := io.BytesIO(), "w") as copy:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return saved.getvalue()


@pytest.mark.parametrize(("name", "form"), [("a.XLSX", "auto"), (None, "xlsx")])
def test_a_workbook_reads_like_its_csv(name, form):
    table = [
        ["评论"],
        [],
        ["ID", "微博内容 ", "when", "likes"],
        [1, "一行_x000D_\n两行", datetime(2024, 3, 1, 8, 30), 2.5],
        [None, None],
        [2.0, 666, datetime(2024, 3, 2)],
    ]
    assert [(row.line, row.fields) for row in rows(workbook(a=table), name, form=form)] == [
        (4, {"id": "1", "text": "一行\r\n两行", "when": "2024-03-01 08:30:00", "likes": "2.5"}),
        (6, {"id": "2", "text": "666", "when": "2024-03-02", "likes": ""}),
    ]


def test_every_sheet_of_comments_is_read_and_the_others_are_named():
    content = workbook(
        about=[["made by us"]], may=[["text", "user"], ["a"]], june=[["floor", "评论"], [3, "b"]]
    )
    columns = []
    with capture_logs() as logs:
        assert outcome(rows(content, "a.xlsx", on_header=columns.extend)) == ["a", "b"]
    assert columns == ["text", "user", "floor"]
    assert ["'about' was not read" in each["event"] for each in logs] == [True]


def test_rows_past_a_sheets_stated_size_are_read():
    content = edited(workbook(a=[["text"], ["a"], ["b"]]), b'ref="A1:A3"', b'ref="A1:A1"')
    assert outcome(rows(content, "a.xlsx")) == ["a", "b"]


def test_a_workbook_that_cannot_be_read_names_the_cause(monkeypatch):
    good = workbook(a=[["text"], ["a"]])
    for content, name, cause in [
        (workbook(a=[["user", "likes"]]), "a.xlsx", "no header names 'text'"),
        (good[:-200], "a.xlsx", "damaged"),
        (edited(good, b"</sheetData>", b"</oops>"), "a.xlsx", "damaged"),
        (good, None, "--input-format xlsx"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "a.xls", "save it as .xlsx"),
    ]:
        with pytest.raises(DecloakError, match=cause):
            rows(content, name)
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(DecloakError, match="at most 1,000 bytes"):
        rows(good, "a.xlsx")
