import csv
import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decloak.files.rows import BadRow, Row, read_rows
from lexicons.tables.lines import MAX_ROW_CHARACTERS
from pipeline.errors import DecloakError

CLEAN = [{"id": "1", "text": "你就是个辣鸡"}, {"id": "2", "text": "fine, thanks"}]
quick = settings(max_examples=60, derandomize=True, deadline=None)
texts = st.text(st.sampled_from('ab辣🐷 ,;\t"\\\n[]{}'), max_size=12)


def rows(content, name=None, needed=("text",), **options):
    stream = io.BytesIO(content if isinstance(content, bytes) else content.encode())
    stream.name = name
    return list(read_rows(stream, needed, ["id"], **options))


def outcome(found):
    return [row.fields["text"] if isinstance(row, Row) else (row.line, row.fault.reason) for row in found]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,你就是个辣鸡\n2,"fine, thanks"'),
        ("a.CSV", '\ufeffID,Text\r\n1,你就是个辣鸡\r\n2,"fine, thanks"\r\n'),
        ("a.csv", "sep=;\nid;content\n1;你就是个辣鸡\n;\n\n2;fine, thanks\n"),
        ("a.csv", 'Comments, March\n,,\nid,text,\n1,你就是个辣鸡,\n2,"fine, thanks",\n'),
        ("a.csv", '评论\n编号,评论内容\n1,你就是个辣鸡\n2,"fine, thanks"\n'),
        ("a.csv", 'id, text\n1, 你就是个辣鸡\n2, "fine, thanks"\n'),
        ("a.csv", 'id,text\n1,你就是个辣鸡\n\ufeffid,text\n2,"fine, thanks"\n'),
        ("a.tsv", "id\ttext\r1\t你就是个辣鸡\r2\tfine, thanks\r"),
        ("a.txt", "id\tcontent\n1\t你就是个辣鸡\n2\tfine, thanks\n"),
        (None, 'id,text\n1,你就是个辣鸡\n2,"fine, thanks"\n'),
        (None, "\ufeff\n" + "\r\n\r\n".join(map(json.dumps, CLEAN))),
        (None, json.dumps(CLEAN)),
        ("a.json", "\n".join(map(json.dumps, CLEAN))),
        ("a.json", json.dumps(CLEAN, indent=2).replace('"text"', '"Content"')),
        ("a.jsonl", "\n".join(json.dumps(row, indent=2) for row in CLEAN)),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, content):
    assert [row.fields for row in rows(content, name)] == CLEAN


@pytest.mark.parametrize("first", ["[微笑]你好", "{doge}", "like, comment, share", "转发，评论，点赞", '"hi'])
def test_plain_text_is_not_taken_for_another_format(first):
    found = rows(f"{first}\n\n second \n")
    assert [(row.number, row.fields) for row in found] == [(1, {"text": first}), (3, {"text": " second "})]


def test_a_lone_column_needs_no_quotes():
    assert outcome(rows('text\none, two\n"three" four\n', "a.csv")) == ["one, two", '"three" four']


def test_an_exact_column_beats_an_alias():
    assert rows("content,text\na,b\n", "a.csv")[0].fields == {"content": "a", "text": "b"}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.csv", b'id,text\n1,a\n2,"b\n3,c\n', "bad_quotes"),
        ("a.csv", b"id,text\n1,a\n2,b, and more\n3,c\n", "too_many_cells"),
        ("a.csv", b"id,text\n1,a\n2,\xff\n3,c\n", "bad_encoding"),
        ("a.jsonl", b'\n{"text": "a"}\n{"text": "b\n{"text": "c"}', "not_json"),
        ("a.jsonl", b'\n{"text": "a"}\n[1]\n{"text": "c"}', "not_object"),
        ("a.json", b'[\n{"text": "a"},\n{"text": oops},\n"c"]', "not_json"),
        ("a.txt", b"\na\n" + b"x" * (2 * MAX_ROW_CHARACTERS + 9) + b"\nc", "too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_reported_by_line_and_costs_only_itself(name, content, reason):
    assert outcome(rows(content, name)) == ["a", (3, reason), "c"]


def test_an_array_that_was_cut_short_says_so():
    good, cut = rows('[{"text": "a"},\n', "a.json")
    assert isinstance(good, Row) and isinstance(cut, BadRow) and "cut short" in str(cut)


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_takes_the_option_and_the_error_says_so(encoding):
    content = "id,text\n1,你就是个辣鸡\n".encode(encoding)
    assert outcome(rows(content, "a.csv", encoding=encoding)) == ["你就是个辣鸡"]
    with pytest.raises(DecloakError, match=f"--encoding.*{encoding}"):
        rows(content, "a.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,user\n1,ann\n", "no header names 'text'"),
        (b"text,text\na,b", "two columns"),
        (b"PK\3\4", "as CSV"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(content, message):
    with pytest.raises(DecloakError, match=message):
        rows(content, "a.csv")


@quick
@given(st.lists(texts, min_size=1), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_comes_back(comments, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(comments)])
    assert outcome(rows(file.getvalue(), "a.csv")) == comments


@quick
@given(st.lists(st.fixed_dictionaries({"text": texts, "more": st.lists(texts)})), st.sampled_from([None, 1]))
def test_whatever_a_json_writer_wrote_comes_back(records, indent):
    assert [row.fields for row in rows(json.dumps(records, indent=indent))] == records


@pytest.mark.slow
def test_an_array_on_one_line_streams_in_flat_memory(tmp_path):
    def peak(count):
        path = tmp_path / "a.json"
        path.write_text(json.dumps([{"text": "x" * 20_000}] * count))
        tracemalloc.start()
        assert sum(isinstance(row, Row) for row in read_rows(path)) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(2400) < 1.2 * peak(600)
