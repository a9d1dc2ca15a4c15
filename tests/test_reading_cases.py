"""Markup, tricks of layout and other languages, through all three stages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.explain import explain
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

FLAGGED = ("offensive", "hate")
BLOCKED = [
    "你就是个废物",
    "楼主真是个傻逼",
    "这种贱人赶紧去死",
    "shut up you stupid bitch",
    "fuck you, you stupid asshole",
]
FRIENDLY = [
    "谢谢你的讲解，我学到了很多。",
    "春天到了，院子里的花都开了！",
    "祝你生日快乐",
    "Thank you so much for the kind words. ",
    "We had a great time at the lake! ",
    "see you all next week ",
    "[比心]",
    "😀🎉",
    " https://example.org/a ",
    "\n",
    "回复 @小王:",
    "(ノ°▽°)ノ 2333 ",
    "merci beaucoup pour la vidéo ",
    "jin tian tian qi hen hao ",
    "周末我们去了郊外的公园，天气很好，孩子们在草地上放风筝。" * 8,
]
TRICKS = {
    "invisible": "\u2063".join,
    "filler": "\u3164".join,
    "dots": ".".join,
    "vertical": "\n".join,
    "stroke": "丶".join,
    "override": lambda text: f"\u202e{text[::-1]}",
    "no spaces": lambda text: text.replace(" ", ""),
    "look-alikes": lambda text: text.translate(str.maketrans("aceiopsy", "асеіорѕу")),
    "interleaved": lambda text: text.replace(" ", " 的 ") if text.isascii() else " just ".join(text),
}


@pytest.fixture(params=["balanced", "fast"])
def moderate(request, bundled):
    return lambda text: bundled(request.param).moderate([Comment("1", text)])[0]


@pytest.mark.parametrize(
    "text",
    [
        "安装说明见 https://example.org/sb/guide",
        "文档在 https://example.org/tmd/readme",
        "项目文件是 demo.sb 请查收",
        "看这里 https://example.com/sb/nmsl.html",
        "视频在这 https://example.org/sb4Xk2",
        "https://example.com/sb/nmsl.html",
        "回复 @脑残粉一枚 :请问这首歌叫什么名字",
        "@dumbass_dan happy birthday",
        "thanks for the clear explanation <:dumbass:81234567890123456>",
        "谢谢@是个废物啦 的分享",
        "@nmsl_666 生日快乐",
    ],
)
def test_links_and_names_are_never_rewritten_and_no_evidence(moderate, text):
    verdict = moderate(text)
    assert (verdict.unveiled, verdict.spans, verdict.label, verdict.action) == (text, (), "normal", "allow")


@pytest.mark.parametrize(
    ("text", "surface", "word"),
    [
        ("what a mo<i>r</i>on you are", "mo<i>r</i>on", "moron"),
        ("you are a mo&shy;ron", "mo&shy;ron", "moron"),
        ("you bi&#x74;ch", "bi&#x74;ch", "bitch"),
        ("楼上真是傻[吃瓜]逼", "傻[吃瓜]逼", "傻逼"),
        ("楼上真是蠢[吃瓜]货", "蠢[吃瓜]货", "蠢货"),
        ("楼上真是蠢/捂脸货", "蠢/捂脸货", "蠢货"),
        ("you ᗷITᑕᕼ", "ᗷITᑕᕼ", "bitch"),
        ("you ᗰOᖇOᑎ", "ᗰOᖇOᑎ", "moron"),
        ("you b***h", "b***h", "bitch"),
        ("what a xbitchx", "xbitchx", "bitch"),
        ("what an @$$ you are", "@$$", "ass"),
        ("你这个ㄕㄚˇ ㄅㄧ", "ㄕㄚˇ ㄅㄧ", "傻逼"),
        ("@小王 你就是个辣鸡 http://t.cn/sb", "辣鸡", "垃圾"),
    ],
)
def test_a_word_is_restored_where_it_was_written(moderate, text, surface, word):
    verdict = moderate(text)
    assert verdict.unveiled == text.replace(surface, word)
    assert [(text[span.start : span.end], span.word) for span in verdict.spans] == [(surface, word)]
    assert verdict.label in FLAGGED


@pytest.mark.parametrize(
    "text",
    [
        "fuckx you",
        "f*** you",
        "stupidbitch",
        "muslims 都 are 是 terrorists",
        "ni shi sha bi",
        "你是ㄕㄚˇ ㄅㄧ",
        "ㄋㄧˇ ㄕˋ ㄈㄟˋ ㄨˋ",
        "@你这个傻逼",
        "//@某网友:你这个蠢货",
        "> you stupid moron",
        "你这个蠢货//@某网友:大家好",
    ],
)
def test_abuse_is_flagged_however_it_is_laid_out(moderate, text):
    assert moderate(text).label in FLAGGED


@pytest.mark.parametrize("trick", TRICKS)
def test_no_trick_gets_blocked_abuse_allowed(moderate, trick):
    assert [moderate(text).action for text in BLOCKED] == ["block"] * len(BLOCKED)
    assert [text for text in BLOCKED if moderate(TRICKS[trick](text)).label not in FLAGGED] == []


@settings(max_examples=60)
@given(*[st.lists(st.sampled_from(FRIENDLY), max_size=4).map("".join)] * 2, st.sampled_from(BLOCKED))
def test_added_text_does_not_turn_block_into_allow(bundled, before, after, abuse):
    (verdict,) = bundled("fast").moderate([Comment("1", f"{before}{abuse} {after}")])
    assert verdict.action != "allow"


@pytest.mark.parametrize(
    "text",
    [
        "请大家文明发言//@某网友:你这个蠢货",
        "转发留证//@某网友:你真是个脑残",
        "> you stupid moron\nplease be kind",
    ],
)
def test_quoted_abuse_is_reviewed_and_not_held_against_the_author(moderate, text):
    verdict = moderate(text)
    assert (verdict.unveiled, verdict.label) == (text, "normal")
    assert (verdict.action, verdict.rule) == ("review", "quoted-abuse")


def test_a_harmless_quotation_is_allowed(moderate):
    assert moderate("说得好//@某网友:今天天气不错").action == "allow"


@pytest.mark.parametrize(("line", "action"), [("", "review"), ('quoted = "allow"', "allow")])
def test_a_quoted_word_fires_no_rule_on_spans(tmp_path, line, action):
    policy = tmp_path / "policy.toml"
    policy.write_text(f'{line}\n[[rule]]\nname = "words"\naction = "block"\nmin_severity = 1\n')
    stages = Stages(PipelineSettings(profile="fast", policy=policy))
    verdicts = stages.moderate([Comment("1", "转发留证//@某网友:你这个傻逼"), Comment("2", "你这个傻逼")])
    assert [each.action for each in verdicts] == [action, "block"]


@pytest.mark.parametrize(
    "text", ["Ich finde die Idee gut", "Mon bus est en retard", "Das Buch ist dick", "Désolé pour le retard"]
)
def test_another_language_is_not_judged_as_english(moderate, text):
    verdict = moderate(text)
    assert (verdict.unveiled, verdict.language, verdict.unassessed) == (text, "other", "language")
    assert (verdict.label, verdict.action) == (None, "review")


@pytest.mark.parametrize("text", ["ʇoıpı uɐ ǝɹɐ noʎ", "д у р а к", "д\u200bу\u200bр\u200bа\u200bк"])
def test_letters_that_were_not_read_are_unassessed(moderate, text):
    verdict = moderate(text)
    assert (verdict.unassessed, verdict.label, verdict.action) == ("language", None, "review")


@pytest.mark.parametrize(
    "text", ["(ノಠ益ಠ)ノ", "T_T", "我の最爱", "の", "设 αβγ = 1，求 Δθ", "jin tian tian qi hen hao"]
)
def test_kaomoji_formulas_and_pinyin_are_allowed(moderate, text):
    verdict = moderate(text)
    assert (verdict.unassessed, verdict.action) == (None, "allow")


def test_a_users_word_is_found_though_it_reads_as_two(tmp_path):
    (tmp_path / "words.txt").write_text("turnipfaced\n", encoding="utf-8")
    stages = Stages(PipelineSettings(profile="fast", lexicon=[str(tmp_path / "words.txt")]))
    (record,) = stages.unveil([Comment("1", "turnipfaced")])
    assert [(span.surface, span.cloak) for span in record.spans] == [("turnipfaced", "none")]


def test_an_explanation_points_into_the_written_text(bundled):
    text = "@dan_1 what a mo<i>r</i>on"
    explanation = explain(bundled("fast"), text)
    assert [(each.surface, each.confidence) for each in explanation.candidates if each.kept] == [
        ("mo<i>r</i>on", 1)
    ]
    assert {text[each.start : each.end] for each in explanation.attention} == {"what", "a", "mo<i>r</i>on"}
