import pytest

from lexicons.editing import add_allow_phrase, add_word
from lexicons.lexicon import Entry, LexiconError
from lexicons.loader import load_lexicon

TABLES = {
    "new.csv": "# our words",
    "excel.csv": "\ufeffOur list\r\n词语;备注;等级\r\n坑货;from the game;1\r\n",
    "tabs.tsv": "word\tcategory\tdomain\tseverity\taliases\tordinary\n坑货\t\t\t1\t\t",
    "table.txt": "aliases,word\n,坑货\n\n",
}


@pytest.fixture
def site(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode())
        return ["bundled", str(tmp_path / name)]

    return write


def entries(sources):
    return {entry.word: entry for entry in load_lexicon(sources).entries}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_gains_the_rows_and_loses_nothing(site, name, tmp_path):
    sources = site(name, TABLES[name])
    (tmp_path / name).chmod(0o664)
    before = entries(sources)
    add_word(sources, "犬荚", "全家", "insult", 2)
    add_word(sources, "泉夹", "全家", "threat", 3)
    add_word(sources, "啥壁", "傻逼", "profanity", 1)
    add_word(sources, "咕呱人", None, "slur", 3)
    add_allow_phrase(sources, "包装比较")

    after = entries(sources)
    assert after.pop("全家") == Entry("全家", aliases=("泉夹", "犬荚"), ordinary=True)
    assert after.pop("咕呱人") == Entry("咕呱人", "slur", severity=3)
    listed, was = after.pop("傻逼"), before.pop("傻逼")
    assert (listed.category, listed.severity, set(listed.aliases)) == ("insult", 3, {*was.aliases, "啥壁"})
    assert after == before and "包装比较" in load_lexicon(sources).allowed
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o664
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_plain_list_stays_plain(site, tmp_path):
    sources = site("words.txt", "坑货  # from the game")
    add_word(sources, "犬荚", "全家", "insult", 2)
    add_allow_phrase(sources, "包装比较")
    assert (tmp_path / "words.txt").read_text(encoding="utf-8") == "坑货  # from the game\n犬荚\n!包装比较\n"


def test_no_cell_is_a_formula(site, tmp_path):
    sources = site("site.csv", "# ours")
    add_word(sources, "@zzhat", "=1+1", "insult", 2)
    assert entries(sources)["=1+1"].aliases == ("@zzhat",)
    cells = (tmp_path / "site.csv").read_text(encoding="utf-8").splitlines()[-1].split(",")
    assert not any(cell.startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize(
    ("name", "content", "word", "category", "error"),
    [
        ("site.json", '["坑货"]', "全家", "insult", LexiconError),
        ("site.csv", "# ours", "#全家", "insult", LexiconError),
        ("site.csv", "# ours", "!全家", "insult", ValueError),
        ("site.csv", "# ours", "全家", "allow", ValueError),
        ("site.csv", "# ours", "全" * 33, "insult", ValueError),
    ],
)
def test_what_would_not_be_read_back_is_refused_and_the_file_is_left(
    site, tmp_path, name, content, word, category, error
):
    with pytest.raises(error):
        add_word(site(name, content), "犬荚", word, category, 2)
    assert (tmp_path / name).read_text(encoding="utf-8") == content
