import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.filtering.cascade import MOST_QUESTIONS
from pipeline.records import Comment, Matched, Unveiled
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.text.folding import plain
from pipeline.text.trigrams import Trigrams
from recipes.gate.trigrams import count_trigrams

PARTS = [
    "你是个",
    "辣鸡",
    "沙比",
    "废",
    "物",
    "廢物",
    "蠢",
    "货",
    "sb",
    "IDIOT",
    "1d10t",
    " ",
    ".",
    "🐷",
    "\u200b",
    "İ",
    "ß",
]
TEXTS = st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=12).map("".join)
DOUBTFUL = [
    "这种人就是纯纯的出生", "别在这里下说八道", "一群全师又来了", "他们都是努力主的后代", "快点衮出去吧",
    "养了一条小够", "这人真的很建", "别理那个刚经", "房间很干净", "你个死飞猪",
]  # fmt: skip


def unveil(stages, *texts):
    return stages.unveil([Comment(str(number), text) for number, text in enumerate(texts)])


@given(TEXTS)
def test_spans_keep_the_contracts_rules_on_any_text(bundled, text):
    (record,) = unveil(bundled("fast"), text)
    rebuilt = list(text)
    for span in reversed(record.spans):
        assert text[span.start : span.end] == span.surface != ""
        assert 0 <= span.confidence <= 1
        assert (span.cloak == "none") == (plain(span.surface) == span.word)
        if span.cloak != "none":
            rebuilt[span.start : span.end] = span.word
    assert all(one.end <= other.start for one, other in pairwise(record.spans))
    assert record.unveiled == "".join(rebuilt)
    assert Unveiled.from_json(record.to_json()) == record


@pytest.mark.parametrize("profile", ["balanced", "fast"])
def test_a_comment_gets_the_same_spans_alone_and_in_any_batch(bundled, profile):
    stages = bundled(profile)
    already = stages.filter.tokens_read
    alone = {text: unveil(stages, text)[0].spans for text in DOUBTFUL}
    assert (stages.filter.tokens_read > already) == (profile == "balanced")
    for seed in range(3):
        batch = random.Random(seed).sample(DOUBTFUL, 7)
        assert [record.spans for record in unveil(stages, *batch)] == [alone[text] for text in batch]


def test_a_higher_confidence_restores_less(bundled):
    def restored(confidence):
        stages = Stages(PipelineSettings(profile="fast", min_confidence=confidence))
        records = stages.filter(bundled("fast").match([Comment("1", text) for text in DOUBTFUL]))
        return [span.confidence for record in records for span in record.spans if span.cloak != "none"]

    eager, wary = restored(0.02), restored(0.9)
    assert len(eager) > len(wary) and min(eager) < 0.9 <= min(wary, default=1)


def test_a_word_that_no_model_has_seen_is_restored(tmp_path):
    (tmp_path / "words.txt").write_text("瓜怂蛋\n", encoding="utf-8")
    stages = Stages(PipelineSettings(profile="fast", lexicon=[str(tmp_path / "words.txt")]))
    assert unveil(stages, "你就是个刮怂蛋")[0].unveiled == "你就是个瓜怂蛋"


def test_the_filter_needs_nothing_of_the_lexicon_that_matched(bundled, tmp_path):
    (matched,) = bundled("fast").match([Comment("1", "真是个沙比")])
    elsewhere = Stages(PipelineSettings(profile="fast", lexicon=[str(tmp_path / "gone.txt")]))
    (record,) = elsewhere.filter([Matched.from_json(replace(matched, lexicon="old").to_json())])
    assert (record.unveiled, record.versions["lexicon"]) == ("真是个傻逼", "old")


@pytest.mark.slow
def test_a_cap_on_the_models_work_shows_in_the_record(bundled):
    stages = bundled("balanced")

    def asks_model(text):
        (matched,) = stages.match([Comment("1", text)])
        return any("model_gain" in each.evidence for each in stages.filter.explain(matched)[1].values())

    flood = next(text for each in DOUBTFUL if asks_model(text := f"{each}。" * 5))
    (short, long) = unveil(stages, flood, flood * (MOST_QUESTIONS // 2))
    assert (short.unassessed, long.unassessed) == (None, "budget")


def test_trigram_probabilities_sum_to_one_in_any_context():
    rng = random.Random(0)
    texts = ["".join(rng.choices("天地人和水火", k=rng.randint(1, 6))) for _ in range(60)]
    trigrams = Trigrams(count_trigrams(texts, np.array([ord("天")])))
    for context in ["天地", "\n\n", "火火", "山水", "山山"]:
        log_probs = trigrams.score([context + character for character in "天地人和水火\n"]).log_probs[2::3]
        assert np.exp(log_probs).sum() == pytest.approx(1, abs=0.06)
