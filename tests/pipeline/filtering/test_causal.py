import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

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


def literally(name):
    """Each swap's difference from two whole sentences, and the tokens that this took."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name)
    plain_tokens = 0

    def log_probability(sentence):
        nonlocal plain_tokens
        ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(sentence, split_special_tokens=True)]])
        plain_tokens += ids.numel()
        return -model(ids, labels=ids, use_cache=False).loss.item() * (ids.numel() - 1)

    expected = [
        log_probability(before + surface + after) - log_probability(before + word + after)
        for before, surface, word, after in SWAPS
    ]
    return expected, plain_tokens


@pytest.mark.parametrize(
    ("kind", "own"),
    [
        ("mamba", {}),
        ("lfm2", {"layer_types": ["conv", "full_attention"], "block_multiple_of": 8}),
        ("qwen3_next", {"layer_types": ["linear_attention", "full_attention"], "mlp_only_layers": [0, 1]}),
    ],
)
def test_a_model_whose_cache_cannot_be_shared_scores_whole_sentences(tmp_path, kind, own):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_key_value_heads": 2}
    config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), num_hidden_layers=2, **sizes, **own)
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    scorer = CausalScorer(str(tmp_path), torch.device("cpu"))
    assert scorer.prob_diff(SWAPS) == pytest.approx(literally(tmp_path)[0], abs=0.01)


def test_sharing_prefixes_equals_scoring_whole_sentences(scorer):
    expected, plain_tokens = literally(MODEL)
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
