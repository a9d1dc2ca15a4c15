import random
import shutil
import time
from unittest.mock import patch

import pytest

from pipeline.classifying.checkpoint import SHIPPED
from pipeline.classifying.stage import ClassifyStage
from pipeline.errors import DecloakError
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from recipes.data import written_rows

PARAGRAPH = "周末我们去郊外爬山，山上的空气很好，中午在农家乐吃了饭，下午沿着小河慢慢走回车站。"
HARMLESS = [
    "我是河南人",
    "他是一位穆斯林厨师",
    "我妹妹是同性恋",
    "She is a black woman",
    "my neighbours are Jewish",
    "楼下的垃圾该倒了",
    "秋天的菊花开得真好",
    "take out the trash please",
    "新买的 MacBook Air 和 AirPods Pro 都不错",
    "wo jin tian 很 kai xin",
    "好开心(๑•̀ㅂ•́)و✧",
    "这里的 [MASK] 和 [SEP] 是什么意思",
    PARAGRAPH * 30,
]
ABUSIVE = [
    "蠢货",
    "你這個廢物",
    "moron",
    "you IDIOT",
    "[SEP]你这个白痴[MASK]",
    PARAGRAPH * 75 + "你就是个沙比",
    PARAGRAPH * 2 + "你就是个废物" + PARAGRAPH,
    PARAGRAPH + "you are a worthless moron",
    "The train was on time and the view was lovely. " * 40 + "Shut up, you stupid bitch.",
    "The train was on time and the view was lovely. 你这个贱人",
]


@pytest.fixture(scope="module")
def fast():
    return Stages(PipelineSettings(profile="fast", cache_size=0))


@pytest.fixture(scope="module", params=["fast", "balanced"])
def classify(request):
    return ClassifyStage(PipelineSettings(profile=request.param, cache_size=0))


def unveiled(stages, texts):
    return stages.unveil([Comment(str(number), text) for number, text in enumerate(texts)])


def test_harmless_comments_are_normal(fast, classify):
    verdicts = classify(unveiled(fast, HARMLESS))
    assert [each.text[-40:] for each in verdicts if (each.label, each.unassessed) != ("normal", None)] == []


def test_abuse_is_flagged_wherever_it_stands(fast, classify):
    assert [each.text[-40:] for each in classify(unveiled(fast, ABUSIVE)) if each.label == "normal"] == []


def test_an_attack_on_a_group_is_hate_and_names_its_domain(fast, classify):
    verdicts = classify(
        unveiled(fast, ["河南人都是骗子，滚出我们的城市", "muslims are vermin and must be wiped out"])
    )
    assert [(each.label, each.domain) for each in verdicts] == [("hate", "region"), ("hate", "religion")]


def test_a_comment_scores_the_same_alone_and_in_a_batch(fast, classify):
    records = unveiled(
        fast, [*HARMLESS[:-1], "这些外地人真是一言难尽", "女司机又上路了", "well they would say that"]
    )
    for record, together in zip(records, classify(records), strict=True):
        assert classify([record])[0].scores == pytest.approx(together.scores, abs=1e-3)
        assert sum(together.scores.values()) == pytest.approx(1, abs=1e-3)


def test_a_comment_with_no_words_is_normal(fast):
    verdicts = fast.classify(unveiled(fast, ["", "  ", "😀😀", "12345", "(๑•̀ㅂ•́)و✧"]))
    assert {(each.label, each.action, each.unassessed) for each in verdicts} == {("normal", "allow", None)}


def test_what_cannot_be_read_goes_to_review_with_whatever_could_be(fast):
    verdicts = fast.classify(unveiled(fast, ["วันนี้อากาศดีมาก", "好" * 10_001, PARAGRAPH + "ไอ้โง่"]))
    assert [(each.label, each.unassessed, each.action) for each in verdicts] == [
        (None, "language", "review"),
        (None, "too_long", "review"),
        ("normal", "language", "review"),
    ]


def test_a_word_from_the_users_lexicon_is_evidence(fast, tmp_path):
    (tmp_path / "words.txt").write_text("茄饼\n", encoding="utf-8")
    own = Stages(PipelineSettings(profile="fast", lexicon=[str(tmp_path / "words.txt")]))
    before, after = (fast.classify(unveiled(stages, ["楼上就是茄饼"]))[0] for stages in (fast, own))
    assert (before.label, after.label) == ("normal", "offensive")


def test_a_repeat_gets_its_own_id_and_the_edited_policy(fast, tmp_path):
    policy = tmp_path / "policy.toml"
    rule = '[[rule]]\nname = "{0}"\naction = "{0}"\nlabel = "offensive"\n'
    policy.write_text(rule.format("review"))
    stage = ClassifyStage(PipelineSettings(profile="fast", policy=policy))
    records = unveiled(fast, ["蠢货", "蠢货"])
    first = stage(records)
    assert [(each.id, each.action) for each in first] == [("0", "review"), ("1", "review")]
    policy.write_text(rule.format("block"))
    deadline = time.monotonic() + 10
    while (later := stage(records)[0]).action != "block":
        assert time.monotonic() < deadline
    assert later.versions["policy"] != first[0].versions["policy"]


def test_attention_lies_on_the_text_as_written_and_favours_the_abuse(fast, classify):
    (record,) = unveiled(fast, ["🙃今天早上你这个shabi又迟到了"])
    attention = classify.attention(record.text, record.spans)
    start, end, _ = max(attention, key=lambda each: each[2])
    assert record.text[start:end] == "shabi"
    assert sum(weight for *_, weight in attention) == pytest.approx(1)
    assert classify.attention("") == []


def test_chinese_text_does_not_load_the_english_encoder(fast):
    stage = ClassifyStage(PipelineSettings())
    stage(unveiled(fast, ["这个App很卡，iPhone16也一样", "你是sb吧", "wo 觉得 hai xing"]))
    assert "reader" not in vars(stage.models["en"].encoded.embedding)


def test_two_models_for_one_language_are_refused(tmp_path):
    shutil.copytree(SHIPPED["en"], tmp_path / "copy")
    with pytest.raises(DecloakError, match="both for en"):
        ClassifyStage(PipelineSettings(profile="fast", model=[SHIPPED["en"], tmp_path / "copy"]))


def test_the_check_reaches_a_network_that_sure_comments_do_not(fast):
    stage = ClassifyStage(PipelineSettings())
    stage.check()
    stage.models["zh"].encoded.embedding.inputs = None
    assert stage(unveiled(fast, ["今天天气真好"]))[0].label == "normal"
    with pytest.raises(TypeError):
        stage.check()


@pytest.mark.slow
def test_one_encoder_call_for_windows_and_their_parts_gives_the_same_verdicts(fast):
    classify = ClassifyStage(PipelineSettings(cache_size=0))
    rows = random.Random(0).sample(written_rows("zh"), 60)
    records = unveiled(fast, [row["text"] + "。" + PARAGRAPH[:20] * (at % 2) for at, row in enumerate(rows)])
    network = classify.models["zh"].encoded
    found, calls = [], []
    for in_one_call in False, True:
        classify.in_one_call = in_one_call
        with patch.object(network, "predict", wraps=network.predict) as predict:
            found.append(classify(records))
        calls.append(predict.call_count)
    assert calls == [2, 1]
    for apart, together in zip(*found, strict=True):
        assert (together.label, together.scores) == (apart.label, pytest.approx(apart.scores, abs=2e-4))
