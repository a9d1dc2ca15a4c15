import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from pipeline.errors import DecloakError
from pipeline.filtering.causal import CausalScorer
from pipeline.filtering.models import DEFAULT_MODEL, load_scorer, model_names
from pipeline.filtering.scorer import Swap
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

pytestmark = pytest.mark.slow

MODEL = "distilbert/distilgpt2"
SWAPS = [
    Swap("you are such an ", "1d10t", "idiot", " and a m0ron"),
    Swap("you are such an 1d10t and a ", "m0ron", "moron", ""),
    Swap("", "y0u", "you", " are such an 1d10t and a m0ron"),
    Swap("what a fool", "1sh", "ish", "ness"),  # a token straddles each edge
    Swap("so ", "dumb dumb", "dumb", ""),  # the variant is a prefix of the sentence
    Swap("你就是个", "辣鸡", "垃圾", "。"),  # tokens are parts of characters
    Swap("<|endoftext|> a ", "f00l", "fool", ""),
]


@pytest.fixture(scope="module")
def scorer():
    return load_scorer("zh", MODEL, PipelineSettings(device="cpu"))


def test_sharing_prefixes_equals_scoring_whole_sentences(scorer):
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForCausalLM.from_pretrained(MODEL)
    plain_tokens = 0

    def log_probability(sentence):
        nonlocal plain_tokens
        ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(sentence, split_special_tokens=True)]])
        plain_tokens += ids.numel()
        return -model(ids, labels=ids).loss.item() * (ids.numel() - 1)

    expected = [
        log_probability(before + surface + after) - log_probability(before + word + after)
        for before, surface, word, after in SWAPS
    ]
    already = scorer.tokens_read
    assert isinstance(scorer, CausalScorer)
    assert scorer.prob_diff(SWAPS) == pytest.approx(expected, abs=0.01)
    assert scorer.tokens_read - already < 0.75 * plain_tokens


def test_text_past_the_window_is_cut_around_the_word(scorer):
    assert scorer.prob_diff([Swap("你好。" * 2000 + " you ", "1d10t", "idiot", " and so on" * 500)])[0] < 0


def test_the_paper_profile_runs_on_a_causal_model():
    stages = Stages(PipelineSettings(profile="paper", lm=[MODEL]))
    (record,) = stages.unveil([Comment("1", "真是个费物")])
    assert record.text == "真是个费物" and stages.filter.tokens_read > 0


def test_models_are_named_by_language():
    assert model_names([]) == {"zh": DEFAULT_MODEL}
    assert model_names(["runs/lr=3", "en=b"]) == {"zh": "runs/lr=3", "en": "b"}
    with pytest.raises(DecloakError, match="zh, en"):
        model_names(["fr=c"])
    with pytest.raises(DecloakError, match="causal"):
        load_scorer("en", DEFAULT_MODEL, PipelineSettings())
