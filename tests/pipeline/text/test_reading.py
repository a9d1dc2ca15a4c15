import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.text.folding import fold
from pipeline.text.reading import read, read_step_by_step


def words(text):
    return " ".join(read(text).text.split())


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("see https://example.org/sb/guide?x=1 first", "see first"),
        ("看https://t.cn/A6sb你就懂了", "看 你就懂了"),
        ("见 https://zh.example.org/wiki/辣鸡 这页", "见 这页"),
        ("see www.example.xyz and example.com/tmd", "see and"),
        ("write to sb.tmd@example.org today", "write to today"),
        ("打开 C:\\work\\sb_2.txt 看看", "打开 看看"),
        ("hi @dumbass_dan and u/moron99 and <@81234567890123456>", "hi and and"),
        ("回复@脑残粉:好的", "好的"),
        ("快来看@是个废物啦", "快来看"),
        ("@dumbass_dan你好", "你好"),
        ("好看[辣眼睛][tv_白眼][笑哭R]", "好看"),
        ("nice :pig: <a:moron:81234567890123456>", "nice"),
        ('<p>one</p><a href="/sb">two</a><br/>mo<b></b>re', "one two more"),
        ("a &lt; b &amp;&amp; c &#x4e2d;", "a < b && c 中"),
        ("mo[doge]ron", "moron"),
        ("thanks[doge]everyone", "thanks everyone"),
    ],
)
def test_markup_is_not_the_authors_words(written, seen):
    assert words(written) == seen


@pytest.mark.parametrize(
    "text",
    [
        "@你这个蠢货",
        "@stupid @moron !",
        "你这个@蠢货",
        "真是傻@逼东西",
        "哈哈@小王你这个蠢货，滚",
        "what an @idiot",
        "真是[蠢货]",
        "you :moron: you",
        "<you are a moron>",
        "so dumb.ass",
        "moron.jpg",
        "蠢货.jpg",
        ">_< you moron",
    ],
)
def test_markup_is_no_hiding_place(text):
    reading = read(text)
    assert (reading.text, list(reading.quoted)) == (text, [])


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("说得对//@甲:好//@乙:不好", ["//@甲:好//@乙:不好"]),
        ("> first\nmine\n&gt; second", ["> first\n", "&gt; second"]),
        ("👍//@甲:好", ["//@甲:好"]),
        ("//@甲:好", []),
        ("> only this", []),
    ],
)
def test_a_quotation_is_set_apart_unless_it_is_all_there_is(text, quoted):
    assert [text[start:end] for start, end in read(text).quoted] == quoted


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("g\u200bo\u2060o\u3164d d\u00ada\ufe0fy", "good day"),
        ("good\u2800morning", "good morning"),
        ("g̶o̶o̶d̶", "good"),
        ("\u202eyad doog a evah\u202c now", "have a good day now"),
        ("\u202ehave a good day", "have a good day"),
        ("\u202e好很气天天今", "今天天气很好"),
        ("今\n天\n天\n气\n好", "今天天气好"),
        ("今丶天丶好丶，丶走丶吧", "今天好，走吧"),
        ("天丶气", "天气"),
        ("h.a.v.e a g.o.o.d d.a.y", "have a good day"),
        ("h a v e   a   n i c e   d a y", "have a nice day"),
        ("h a v e a n i c e d a y", "have a nice day"),
        ("h-a_v*e~f/u|n", "have fun"),
        ("you @sshat", "you asshat"),
        ("whatalovelymorningthisis", "what a lovely morning this is"),
        ("youareafool", "you are a fool"),
        ("hаvе а gооd dаy", "have a good day"),
        ("ᕼᗩᐯᗴ ᖴᑌᑎ", "Have fun"),
        ("千ㄖㄖㄥ", "fool"),
        ("ㄋㄧˇㄏㄠˇ ㄇㄚ˙", "ni hao ma"),
        ("ni3 hao3", "ni hao"),
        ("f*** this s#it", "fuck this shit"),
        ("xbitchx", "bitch"),
        ("今天 so 天气 very 很好 nice", "今天天气很好 so very nice"),
    ],
)
def test_tricks_of_layout_are_undone(written, seen):
    assert words(written).lower() == seen.lower()


@pytest.mark.parametrize(
    "text",
    [
        "这个App很卡，iPhone16也一样",
        "家里养了猪、狗、牛、羊",
        "他说“钱”跟“分红”都少",
        "Penistone is near Scunthorpe, and Cockburn is not",
        "definately the best canalisation",
        "the U.S.A. at 5 p.m.",
        "a * b and *really* nice, 5* hotel",
        "误差 3μm，令 Δx = αβ",
        "привет, как дела",
        "ㄟ( ▔, ▔ )ㄏ",
        "👨‍👩‍👧 ❤️ 👍🏽",
        "x[0] < y > z at 10:30:15",
        "mp3 a4 x264",
    ],
)
def test_ordinary_text_is_read_as_written(text):
    assert read(text).text == text


def test_offsets_lead_back_to_the_written_text():
    text = "@dan_1 a mo<i>r</i>on \u202eloof a si eh\u202c"
    reading = read(text)
    for word, written in ("moron", "mo<i>r</i>on"), ("fool", "loof"):
        start = reading.text.index(word)
        source = reading.source(start, start + len(word))
        assert text[slice(*source)] == written
        assert reading.place(*source) == (start, start + len(word))
    assert reading.place(1, 4) is None


@settings(max_examples=500)
@given(st.text('你好傻逼千山刀丶灬廢17，。！：….,?"~ ', max_size=12))
def test_the_short_cut_for_plain_chinese_changes_no_reading(text):
    reading = read(text)
    assert reading == read_step_by_step(text)
    assert reading.folded == fold(reading.text)
