"""What a user's list does to verdicts."""

import random

import pytest

from pipeline.matching.stage import MatchStage
from pipeline.records import Comment
from pipeline.settings import PipelineSettings

EVERYDAY = ["喜欢", "音乐", "照片", "工作", "城市", "女人", "music"]
HARMLESS = ["你这张照片真漂亮", "你就是喜欢音乐", "这个城市的女人工作都很忙", "you and your music"]
CLOAKED = ["你就是个辣鸡", "这种费物别来了", "楼上是个杠睛怪"]


@pytest.fixture
def match(tmp_path):
    def match_with(lists, texts):
        sources = []
        for number, content in enumerate(lists):
            (path := tmp_path / f"{number}.txt").write_text(content, encoding="utf-8")
            sources.append(content if content == "bundled" else str(path))
        return MatchStage(PipelineSettings(lexicon=sources))([Comment("1", text) for text in texts])

    return match_with


@pytest.fixture
def moderate(match, bundled):
    stages = bundled("fast")
    return lambda lists, texts: stages.classify(stages.filter(match(lists, texts)))


def test_a_public_list_keeps_what_bundled_knows_of_the_words_they_share(moderate):
    texts = ["你真是个伞兵", "phuck you", "你是sb吧", "这个婊子"]
    alone, joined = moderate(["bundled"], texts), moderate(["bundled", "傻逼\nfuck\nsb\n婊子"], texts)
    assert [each.spans for each in joined] == [each.spans for each in alone]
    assert [each.unveiled for each in joined[:3]] == ["你真是个傻逼", "fuck you", "你是傻逼吧"]


def test_the_words_of_a_list_with_counts_match(moderate):
    (verdict,) = moderate(["杠精怪 40\n键盘狗 2"], ["楼上是个杠精怪"])
    assert [(span.word, span.severity) for span in verdict.spans] == [("杠精怪", 2)]


@pytest.mark.parametrize("header", ["{}", "word,severity\n{},3", "word,category\n{},spam"])
def test_an_everyday_word_adds_nothing_to_the_scores(moderate, header):
    *heading, row = header.split("\n")
    words = "\n".join([*heading, *map(row.format, EVERYDAY)])
    listed = moderate([words], HARMLESS)
    assert all(each.spans for each in listed)
    assert [each.scores for each in listed] == [each.scores for each in moderate(["杠精怪"], HARMLESS)]


@pytest.mark.parametrize("lists", [["bundled", "杠精怪"], ["垃圾\n废物\n杠精怪"]])
def test_unrelated_words_leave_other_candidates_as_they_were(match, lists):
    rng = random.Random(0)
    unrelated = "\n".join("".join(rng.choices("山川河流森林湖泊草原沙漠", k=4)) for _ in range(1500))
    before = [each.candidates for each in match(lists, CLOAKED)]
    assert all(before)
    for longer in [*lists, unrelated], [*lists[:-1], f"{lists[-1]}\n{unrelated}"]:
        assert [each.candidates for each in match(longer, CLOAKED)] == before


@pytest.mark.parametrize("before", [[], ["bundled"]])
def test_a_list_of_everyday_words_blocks_no_compliment(moderate, before):
    (verdict,) = moderate([*before, "希望\n分析\n赚钱\n视频\n国家\n"], ["你这个视频真好看"])
    assert [span.word for span in verdict.spans] == ["视频"]
    assert verdict.action != "block"
