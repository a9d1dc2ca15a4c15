import pytest

from lexicons.lexicon import Entry, Lexicon
from pipeline.filtering.masked import MaskedScorer
from pipeline.filtering.models import DEFAULT_MODEL
from pipeline.filtering.paper import PaperJudge
from pipeline.filtering.scorer import Swap
from pipeline.filtering.spans import restore, spans_of
from pipeline.matching.matcher import Matcher
from pipeline.runtime import load_encoder
from pipeline.text.cloaks import PAPER
from tests.support.literal import LiteralBert, toxic_words_matching

pytestmark = pytest.mark.slow

WORDS = ["垃圾", "废物", "母狗", "母", "狗", "杠精", "蠢货", "傻", "傻瓜", "瓜皮"]
TEXTS = ["真是个辣鸡费物", "房间很干净", "一条木够在叫", "你这个沙刮皮", "蠢或，[MASK] OK", ""]


@pytest.fixture(scope="module")
def scorer():
    return MaskedScorer(load_encoder(DEFAULT_MODEL, device="cpu", exact=True))


@pytest.fixture(scope="module")
def literal():
    return LiteralBert(DEFAULT_MODEL)


def select(scorer, texts, ablation=None):
    matcher = Matcher(Lexicon(tuple(map(Entry, WORDS)), (), "test"), PAPER)
    return PaperJudge(scorer, ablation).select([(text, matcher.candidates(text)[0]) for text in texts])


def unveil(scorer, texts, ablation=None):
    selections = select(scorer, texts, ablation)
    return [
        restore(text, spans_of(text, each.restored, ())) for text, each in zip(texts, selections, strict=True)
    ]


def test_the_batched_loop_equals_algorithm_2_done_literally_on_fewer_tokens(scorer, literal):
    before = scorer.tokens_read, literal.tokens_read
    expected = [literal.filter_toxic_words(text, toxic_words_matching(text, WORDS)) for text in TEXTS]
    assert unveil(scorer, TEXTS) == expected != TEXTS
    assert scorer.tokens_read - before[0] < 0.7 * (literal.tokens_read - before[1])


def test_prob_diff_is_exact_below_zero_and_a_lower_bound_above(scorer, literal):
    better, worse = scorer.prob_diff(
        [Swap("真是个", "费物", "废物", "啊"), Swap("房间很", "干净", "杠精", "")]
    )
    assert better == pytest.approx(literal.prob_diff("真是个费物啊", (3, "废物")), abs=1e-3)
    assert 0 <= worse <= literal.prob_diff("房间很干净", (3, "杠精")) + 1e-3


def test_equal_rows_are_scored_once(scorer):
    before = scorer.tokens_read
    scorer.prob_diff([Swap("一条", "够", word, "") for word in "狗沟钩"] * 2)
    assert scorer.tokens_read - before == len("一条够") + 2


def test_without_the_filter_every_candidate_is_replaced_and_overlaps_merge(scorer):
    (selection,) = select(scorer, ["你这个沙刮皮"], "no-filter")
    assert [finding.candidate[:3] for finding in selection.restored] == [(3, 6, "傻瓜皮")]


def test_a_single_round_replaces_all_that_score_better_at_first(scorer, literal):
    text = expected = "真是个辣鸡费物，很干净"
    for start, word in toxic_words_matching(text, WORDS):
        if literal.prob_diff(text, (start, word)) < 0:
            expected = expected[:start] + word + expected[start + len(word) :]
    assert unveil(scorer, [text], "single-round") == [expected] != [text]


def test_left_context_alone_is_blind_to_what_follows(scorer):
    texts = ["真是个费物", "真是个费物，没有一点用"]
    one, other = select(scorer, texts, "left-context")
    assert one.restored and one == other
    one, other = select(scorer, texts)
    assert one != other


def test_text_past_the_models_window_is_read_around_the_candidate(scorer):
    text = "天很蓝。" * 200 + "你真是个没用的废务。"
    assert unveil(scorer, [text]) == [text.replace("废务", "废物")]


def test_a_comment_past_the_budget_says_so(scorer):
    (selection,) = select(scorer, ["辣鸡" * 1000])
    assert selection.cut_short
