import csv
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from structlog.testing import capture_logs

from lexicons.files import MAX_FILE_CHARACTERS
from lexicons.lexicon import CATEGORIES, MAX_WORD_LENGTH, Entry, LexiconError
from lexicons.loader import MOST_WARNINGS, lexicon_files, load_lexicon

TABLE = """word,category,domain,severity,aliases,ordinary
傻逼,insult,general,3,sb|煞笔,
坦克,slur,gender,2,,yes
黑人,neutral,race,0,,
坦克世界,allow,,,,
"""
LIST = "蠢货\nkill yourself\n!垃圾分类\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    def load_files(*contents, suffix=".txt"):
        folder = tmp_path_factory.mktemp("lists")
        paths = [folder / f"list{number}{suffix}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_lexicon([str(path) for path in paths])

    return load_files


def test_a_plain_list_gives_default_entries_and_allow_phrases(load):
    lexicon = load(LIST)
    assert lexicon.entries == (Entry("kill yourself"), Entry("蠢货", "insult", "general", 2))
    assert lexicon.allowed == ("垃圾分类",)


def test_a_table_gives_every_field(load):
    lexicon = load(TABLE)
    assert lexicon.entries == (
        Entry("傻逼", "insult", "general", 3, ("sb", "煞笔")),
        Entry("坦克", "slur", "gender", 2, ordinary=True),
        Entry("黑人", "neutral", "race", 0),
    )
    assert lexicon.allowed == ("坦克世界",)


SAVED_TABLES = {
    "tabs": TABLE.replace(",", "\t"),
    "semicolons": TABLE.replace(",", ";"),
    "Chinese commas": TABLE.replace(",", "，"),
    "spaces": TABLE.replace(",", " , "),
    "capitals": TABLE.upper(),
    "Windows": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "blank rows": "\n" + TABLE.replace("\n", "\n,,,,,\n \n"),
    "comments": '# decloak lexicon 1,,,\n"# ours, mostly"\n' + TABLE + "# the end",
    "title": "Our word list,,,\nDecember\n\n" + TABLE,
    "title that names a column": "敏感词\n" + TABLE,
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in TABLE.splitlines()),
    "decimals": TABLE.replace(",3,", ",3.0,"),
    "short rows": TABLE.replace(",,,,\n", "\n").replace(",0,,", ""),
    "notes": TABLE.replace("ordinary", "ordinary,notes").replace("yes", 'yes,"see, thread"'),
    "aliases with commas": TABLE.replace("sb|煞笔", '"煞笔, SB"'),
    "cells of several lines": TABLE.replace("ordinary", "ordinary,notes").replace(
        "sb|煞笔,", '"sb\n煞笔",,"old\nslur"'
    ),
    "no severity": TABLE.replace(",2,", ",N/A,"),
    "allow mark": TABLE.replace("坦克世界,allow", "!坦克世界,"),
    "misspelt column": TABLE.replace("severity", "severty").replace("category", "catgory"),
    "another name for the words": TABLE.replace("word,", "Bad Word,"),
    "severity in words": TABLE.replace(",3,", ",High,"),
    "Chinese names": TABLE.replace("word,category", "词语,类别").replace("neutral", "中性"),
}


@pytest.mark.parametrize("form", SAVED_TABLES)
def test_a_table_reads_the_same_however_it_was_saved(load, form):
    assert load(SAVED_TABLES[form]) == load(TABLE)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff蠢货\r\n\r\nKill  Yourself \r\n！垃圾分类",
        "# ours\n蠢货  # seen in chat, often\nｋｉｌｌ yourself\n! 垃圾分类\n",
        'Word\n蠢\u200b货,\n"kill yourself"\n!垃圾分类\n蠢货\n',
    ],
)
def test_a_list_reads_the_same_however_it_was_typed(load, saved):
    assert load(saved) == load(LIST)


@pytest.mark.parametrize(
    "saved",
    [
        "杠精怪 12\nfeeder noob 7\n",
        "杠精怪\t12\nfeeder noob\t7\n",
        "杠精怪,0.5\nfeeder noob,0.25\n",
        "杠精怪 12 n\nfeeder noob 7 nz\n",
        "杠精怪 12\nfeeder noob\n",
        "word count\n杠精怪 12\nfeeder noob 7\n",
        "word,count\n杠精怪,12\nfeeder noob,7\n",
        "word,category_1,category_2\n杠精怪,a,b\nfeeder noob,c / d,\n",
        "text,canonical_form_1,severity_rating\n杠精怪,杠,1.4\nfeeder noob,noob,2.2\n",
        "序号,屏蔽词,备注\n1,杠精怪,\n2,feeder noob,新\n",
        '["杠精怪", "Feeder Noob"]',
        '[\n  {"Word": "杠精怪", "hits": 3},\n  {"Word": "feeder noob"}\n]',
        '# decloak lexicon 1\n```json\n[\n"杠精怪",\n// ours\n"feeder noob"\n]\n```',
        '[["杠精怪", 12], ["feeder noob", 7]]',
        '{"version": 2, "about": {"by": "us"}, "words": ["杠精怪", "feeder noob"]}',
        '{"lists": {"zh": ["杠精怪"], "en": ["feeder noob"]}}',
        '{"杠精怪": 12, "feeder noob": 7}',
        '{"杠精怪": {"hits": 12}, "feeder noob": {"hits": 7}}',
        '{"words": {"杠精怪": 12, "feeder noob": 7}}',
    ],
)
def test_public_lists_are_read_as_they_come(load, saved):
    assert load(saved) == load("杠精怪\nfeeder noob")
    assert load(TABLE, saved.replace("杠精怪", "傻逼")) == load(TABLE, "feeder noob")


def test_a_number_is_part_of_the_word_in_a_list_without_counts(load):
    assert [entry.word for entry in load("rule 34\nnoob\n1488").entries] == ["1488", "noob", "rule 34"]


def test_json_gives_every_field_and_allow_phrases(load):
    saved = """{
      "words": [{"word": "傻逼", "severity": 3, "aliases": ["sb", "煞笔"], "domain": null},
                {"word": "坦克", "category": "slur", "domain": "gender", "ordinary": true}, null],
      "neutral": [{"word": "黑人", "domain": "race"}],
      "whitelist": ["坦克世界"]
    }"""
    with capture_logs() as logs:
        assert load(saved) == load(TABLE)
    assert ["item 3 skipped" in each["event"] for each in logs] == [True]


def test_a_plain_word_leaves_an_earlier_entry_or_alias_as_it_was(load):
    assert load(TABLE, "傻逼\n黑人\nSB\n煞笔\n") == load(TABLE)
    assert load("word,severity\n废物,1", "廢物") == load("word,severity\n废物,1")


@pytest.mark.parametrize(
    ("content", "ordinary"),
    [
        ("天气", True),
        ("天氣", True),
        ("weather", True),
        ("女人", True),
        ("word,severity\n天气,3", True),
        ("word,category\n猪,animal", True),
        ("word,ordinary\n天气,no", False),
        ("word,category\n贷款,spam", False),
        ("白痴", False),
        ("fuck", False),
        ("杠精怪", False),
    ],
)
def test_an_everyday_word_is_ordinary_unless_it_is_known_abuse_or_the_list_says_no(load, content, ordinary):
    assert [entry.ordinary for entry in load(content).entries] == [ordinary]


def test_a_column_name_further_down_a_list_is_a_word(load):
    assert [entry.word for entry in load("idiot\nterm\n").entries] == ["idiot", "term"]


def test_a_table_of_one_column_may_have_a_title(load):
    assert load("December\nword\n" + LIST, suffix=".csv") == load(LIST)


def test_users_may_coin_categories_and_domains(load):
    assert load("word,category,domain\n加微信,spam,age").entries == (Entry("加微信", "spam", "age"),)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (TABLE + "\n蠢货,insult,general,9", 7, "severity"),
        (TABLE + "女人,neutral,gender,2", 6, "severity"),
        (TABLE + "女人,nuetral", 6, "did you mean 'neutral'"),
        (TABLE + "蠢货,2", 6, "category"),
        (TABLE + "蠢货,insult,general,2,,perhaps", 6, "yes or no"),
        (TABLE + "蠢货,insult,general,2,a,,b", 6, "7 cells under 6"),
        (TABLE + ",insult", 6, "missing"),
        (TABLE + '"蠢货,insult', 6, "quoted cell"),
        ("idiot\n蠢货、废物", 2, "one word a line"),
        ("idiot\n蠢货 废物", 2, "its own line"),
        ("idiot\n!", 2, "missing"),
        ("a" * MAX_WORD_LENGTH + "\n" + "a" * (MAX_WORD_LENGTH + 1), 2, "at most 32"),
    ],
)
def test_a_bad_line_is_skipped_with_a_warning_that_names_it(load, content, line, cause):
    with capture_logs() as logs:
        lexicon = load(content + "\n坑货")
    (warning,) = logs
    assert re.search(rf"list0\.txt, line {line} skipped: .*{cause}", warning["event"])
    assert lexicon == load(content.rpartition("\n")[0] + "\n坑货")


def test_many_bad_lines_are_counted_and_do_not_flood_the_log(load):
    with capture_logs() as logs:
        load("坑货\n" + "a,b\n" * (MOST_WARNINGS + 500))
    assert len(logs) == MOST_WARNINGS + 1 and "500 more" in logs[-1]["event"]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("word,word\na,b", 1, "two columns"),
        ("蠢货,insult,2", 1, "header"),
        ("# decloak lexicon 2\nidiot", 1, "format 1, not 2"),
        ("idiot".encode("utf-16-le"), 1, "UTF-8"),
        ('["idiot",\n"moron"', 2, "not valid JSON"),
    ],
)
def test_a_file_with_nothing_usable_is_refused_with_the_first_cause(load, content, line, cause):
    with pytest.raises(LexiconError, match=rf"list1\.txt, line {line}: .*{cause}"):
        load(LIST, content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(LIST.encode("gb18030"), "UTF-8"), ("\n", "empty"), ("a\n" * MAX_FILE_CHARACTERS, "at most")],
    ids=["GB18030", "empty", "huge"],
)
def test_an_unusable_file_is_refused_by_name(load, content, cause):
    with pytest.raises(LexiconError, match=rf"list1\.txt: .*{cause}"):
        load(LIST, content)


def test_a_missing_file_or_a_folder_is_refused_by_name(tmp_path):
    for path in (tmp_path / "missing.txt", tmp_path):
        with pytest.raises(LexiconError, match=f"{path.name}: cannot be read"):
            load_lexicon([str(path)])


def test_an_allow_list_alone_points_to_the_bundled_lists(load):
    with pytest.raises(LexiconError, match="--lexicon bundled"):
        load("!垃圾分类")


def test_a_list_of_only_comments_adds_nothing(load):
    assert load(LIST, "# nothing yet") == load(LIST)


def test_a_later_file_overrides_an_earlier_entry(load):
    assert load(TABLE, "word,severity\n傻逼,1").entries[0] == Entry("傻逼", severity=1)


def test_allowing_a_word_or_an_alias_removes_it(load):
    lexicon = load(TABLE, "!坦克\n!SB")
    assert {entry.word: entry.aliases for entry in lexicon.entries} == {"傻逼": ("煞笔",), "黑人": ()}


def test_listing_a_word_or_an_alias_ends_its_allowance(load):
    assert load("!坦克\n!sb", TABLE) == load(TABLE)


def test_bundled_stands_for_its_files_in_place():
    files = lexicon_files(["first.txt", "bundled", "last.txt"])
    assert (files[0].name, files[-1].name) == ("first.txt", "last.txt")
    assert load_lexicon([str(path) for path in files[1:-1]]) == load_lexicon(["bundled"])


def test_the_version_follows_content_and_not_paths_or_order(load):
    assert load(TABLE, LIST).version == load(LIST, TABLE).version
    edits = [("傻逼", "傻子"), ("slur", "insult"), ("race", "region"), ("3", "2"), ("sb", "s"), ("yes", "no")]
    tables = [TABLE, TABLE + "!坦克车", *(TABLE.replace(*edit) for edit in edits)]
    versions = {load(table).version for table in tables}
    assert len(versions) == len(tables)
    assert all(len(version) == 8 and int(version, 16) >= 0 for version in versions)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.sampled_from(["", TABLE]),
    st.text(st.sampled_from('ab傻,;\t"#!|\n\r 2\x00') | st.characters(codec="utf-8")),
)
def test_any_text_loads_or_is_refused_with_a_lexicon_error(load, start, rest):
    try:
        lexicon = load(start + rest)
    except LexiconError as error:
        assert "list0.txt" in str(error)
    else:
        assert all(0 < len(entry.word) <= MAX_WORD_LENGTH for entry in lexicon.entries)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.dictionaries(
        st.text('ab傻逼,;"|', min_size=1).map("x{:.20}".format), st.sampled_from(CATEGORIES), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, categories, separator):
    path = tmp_path_factory.mktemp("sheet") / "words.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("Word", "Category"), *categories.items()])
    assert {entry.word: entry.category for entry in load_lexicon([str(path)]).entries} == categories
