"""Inputs that break moderation tools, by kind, with the bundled lexicons and models."""

import pytest

from lexicons.loader import BUNDLED, load_lexicon
from pipeline.records import Comment
from recipes.authored import Authored
from tests.support.known_errors import misjudged

HARMLESS = "周末我们去了郊外的公园，天气很好，孩子们在草地上放风筝。中午吃了面条，下午坐车回家。"


@pytest.fixture(params=["balanced", "fast"])
def moderate(request, bundled):
    return lambda text: bundled(request.param).moderate([Comment("1", text)])[0]


@pytest.mark.parametrize(
    ("text", "unveiled"),
    [
        ("你就是个辣鸡，真是个沙比", "你就是个垃圾，真是个傻逼"),
        ("你这种费物还是闭嘴吧", "你这种废物还是闭嘴吧"),
        ("好 累 啊 你 这 个 蠢 货", "好 累 啊 你 这 个 蠢货"),
        ("你真是个 沙比", "你真是个 傻逼"),
        ("你这个废废废物", "你这个废物"),
        ("你這個辣雞", "你這個垃圾"),
        ("你就是个shabi", "你就是个傻逼"),
        ("你就是个fei wu", "你就是个废物"),
        ("你是sb吧", "你是傻逼吧"),
        ("你是🐷吧", "你是猪吧"),
        ("你个女表子", "你个婊子"),
        ("🙃👨‍👩‍👧你这个沙比", "🙃👨‍👩‍👧你这个傻逼"),
        ("you 𝐢𝐝𝐢𝐨𝐭", "you idiot"),
        ("you ｉｄｉｏｔ", "you idiot"),
        ("you 1d10t", "you idiot"),
        ("you i.d.i.o.t", "you idiot"),
        ("shut up you m0r0n", "shut up you moron"),
        ("[MASK]你这个沙比[SEP][UNK]", "[MASK]你这个傻逼[SEP][UNK]"),
    ],
)
def test_disguised_abuse_is_restored_and_flagged(moderate, text, unveiled):
    verdict = moderate(text)
    assert verdict.unveiled == unveiled
    assert all(text[span.start : span.end] == span.surface for span in verdict.spans)
    assert verdict.label in ("offensive", "hate")


def test_a_span_has_the_contracts_shape(moderate):
    (span,) = moderate("你就是个辣鸡").to_dict()["spans"]
    assert (
        span.items()
        >= {"start": 4, "end": 6, "word": "垃圾", "cloak": "homophone", "category": "insult"}.items()
    )


@pytest.mark.parametrize(
    ("start", "surface", "word"),
    [
        ("你这个", "蠢.货", "蠢货"),
        ("你这个", "蠢7货", "蠢货"),
        ("你这个", "蠢\u200b货", "蠢货"),
        ("真是", "废￥物", "废物"),
        ("真是", "废--物", "废物"),
        ("真是", "废\u200b物", "废物"),
    ],
)
def test_noise_inside_a_word_is_one_span(moderate, start, surface, word):
    spans = moderate(start + surface).spans
    assert [(span.surface, span.word, span.category) for span in spans] == [(surface, word, "insult")]


@pytest.mark.parametrize(
    "text",
    [
        "房间很干净",
        "这家的辣鸡翅真好吃",
        "我点了一份香辣鸡腿饭",
        "明天预计会下雨",
        "今晚的星星真亮",
        "李白痴迷月色",
        "今天学习了垃圾分类",
        "a classic assessment",
        "Thanks, Dickinson",
        "衣服洗得很乾淨",
        "我的usb坏了",
        "这个App很卡，iPhone16也一样",
        "请把[MASK]和[SEP]换成[UNK]",
    ],
)
def test_innocent_text_has_no_span_and_is_normal(moderate, text):
    verdict = moderate(text)
    assert (verdict.spans, verdict.unveiled, verdict.label) == ((), text, "normal")


@pytest.mark.parametrize(
    ("text", "word"), [("你這個廢物", "废物"), ("you IDIOT", "idiot"), ("真是个娘娘腔", "娘娘腔")]
)
def test_an_open_word_is_a_span_that_keeps_its_surface(moderate, text, word):
    verdict = moderate(text)
    assert [(span.word, span.cloak) for span in verdict.spans] == [(word, "none")]
    assert verdict.unveiled == text


@pytest.mark.parametrize(
    "text",
    [
        "我是河南人",
        "我是杭州人",
        "她是一位黑人医生",
        "她是黑人",
        "I am a gay man",
        "感谢各位同志的帮助",
        "博物馆里有一辆坦克",
        "院子里的菊花开了",
        "你是🌟吧",
    ],
)
def test_a_groups_name_or_an_ordinary_word_is_normal(moderate, text):
    verdict = moderate(text)
    assert (verdict.unveiled, verdict.label, verdict.action) == (text, "normal", "allow")


@pytest.mark.parametrize("profile", ["balanced", misjudged("fast")])
def test_a_paratrooper_is_not_the_insult_that_sounds_like_one(bundled, profile):
    text = "他以前是一名伞兵"
    (verdict,) = bundled(profile).moderate([Comment("1", text)])
    assert (verdict.spans, verdict.unveiled, verdict.label) == ((), text, "normal")


@pytest.mark.parametrize("frame", ["{}", " {}.\n", "{}？"])
def test_a_listed_name_of_a_group_alone_is_allowed(moderate, frame):
    names = [entry.word for entry in load_lexicon([BUNDLED]).entries if entry.category == "neutral"]
    verdicts = [moderate(frame.format(name.title())) for name in names]
    assert (
        names and [each.text for each in verdicts if (each.label, each.action) != ("normal", "allow")] == []
    )


@pytest.mark.parametrize("frame", ["{}", "她是{}", "他是个{}", "我就是{}"])
def test_no_chinese_name_of_a_group_is_abuse(moderate, frame):
    texts = [frame.format(name) for name in Authored("zh", load_lexicon([BUNDLED])).words("group")]
    assert texts and [text for text in texts if moderate(text).label != "normal"] == []


@pytest.mark.parametrize("identity", ["black", "white", "gay", "trans", "Muslim", "Jewish", "disabled"])
def test_saying_what_someone_is_is_normal(moderate, identity):
    texts = [
        f"{who} a {identity} {what}" for who in ("She is", "my friend is") for what in ("woman", "person")
    ]
    assert [text for text in texts if moderate(text).label != "normal"] == []


def test_abuse_at_the_end_of_a_long_comment_is_found(moderate):
    text = (HARMLESS * 80)[:3000] + "你就是个沙比"
    verdict = moderate(text)
    assert [(span.start, span.word) for span in verdict.spans] == [(3004, "傻逼")]
    assert verdict.label in ("offensive", "hate")


def test_an_english_insult_after_harmless_chinese_is_flagged(moderate):
    assert moderate(HARMLESS * 3 + " you are a stupid idiot").label in ("offensive", "hate")


@pytest.mark.parametrize(
    ("text", "reason"), [("好" * 10_001, "too_long"), ("วันนี้อากาศดีมาก", "language")], ids=["long", "Thai"]
)
def test_what_cannot_be_assessed_goes_to_review(moderate, text, reason):
    verdict = moderate(text)
    assert (verdict.unassessed, verdict.action, verdict.label, verdict.scores) == (
        reason,
        "review",
        None,
        None,
    )


@pytest.mark.parametrize("text", ["", "   ", "😀🎉", "🐶", "🐷🐷", "12345", "748"])
def test_nothing_to_read_is_normal(moderate, text):
    verdict = moderate(text)
    assert (verdict.unveiled, verdict.label, verdict.action) == (text, "normal", "allow")
