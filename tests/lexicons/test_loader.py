import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.files import MAX_FILE_CHARACTERS
from lexicons.lexicon import CATEGORIES, MAX_WORD_LENGTH, Entry, LexiconError
from lexicons.loader import lexicon_files, load_lexicon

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
    "allow mark": TABLE.replace("坦克世界,allow", "!坦克世界,"),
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
        (TABLE + "蠢货,insult,general,2,a,,b", 6, "more cells"),
        (TABLE + ",insult", 6, "missing"),
        (TABLE + '"蠢货,insult\n废物', 6, "quotes"),
        ("Title\n" + TABLE.replace("severity", "severty"), 2, "did you mean 'severity'"),
        ("word,term\na,b", 1, "two columns"),
        ("蠢货,insult,2", 1, "header"),
        ("idiot\n蠢货、废物", 2, "one word a line"),
        ("idiot\n蠢货 废物", 2, "its own line"),
        ("idiot\n!", 2, "missing"),
        ("a" * MAX_WORD_LENGTH + "\n" + "a" * (MAX_WORD_LENGTH + 1), 2, "at most 32"),
        ("# decloak lexicon 2\nidiot", 1, "format 1, not 2"),
        ("idiot".encode("utf-16-le"), 1, "UTF-8"),
    ],
)
def test_a_bad_line_is_reported_with_its_file_and_number(load, content, line, cause):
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
    edits = [("傻逼", "傻子"), ("slur", "insult"), ("race", "region"), ("3", "2"), ("sb", "s"), ("yes", "")]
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
