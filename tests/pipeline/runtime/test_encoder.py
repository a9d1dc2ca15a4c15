import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from pipeline.errors import DecloakError
from pipeline.filtering.models import DEFAULT_MODEL
from pipeline.runtime import load_encoder
from pipeline.runtime.batches import TokenBatcher
from pipeline.runtime.devices import pick_device
from pipeline.runtime.hub import PINNED, load_pretrained
from pipeline.runtime.torch_encoder import TorchEncoder, load_body
from pipeline.runtime.traits import _traits, traits_of

pytestmark = pytest.mark.slow

TEXTS = ["今天天气很好", "明天也许下雨", "你就是个辣鸡", "好", "这家店的菜有点咸，不过服务不错"]


@pytest.fixture(scope="module")
def int8():
    return load_encoder(DEFAULT_MODEL, device="cpu")


@pytest.fixture(scope="module")
def fp32():
    return TorchEncoder(DEFAULT_MODEL, load_body(DEFAULT_MODEL, None), torch.device("cpu"))


@pytest.fixture(scope="module")
def rows(int8):
    return [int8.tokenizer.encode(text).ids for text in TEXTS]


def test_a_row_gives_the_same_int8_states_alone_and_in_a_batch(int8, rows):
    assert np.array_equal(int8.encode(rows), np.concatenate([int8.encode([row]) for row in rows]))


def test_int8_stays_close_to_fp32(int8, fp32, rows):
    assert torch.cosine_similarity(torch.from_numpy(int8.encode(rows)), fp32.encode(rows)).mean() > 0.97


def test_the_int8_vocabulary_head_stays_close_to_fp32(int8, fp32, rows):
    int8.load_head()
    fp32.load_head()
    states, lines = fp32.encode(rows[:1]), list(range(1, len(rows[0]) - 1))
    tokens = rows[1][1:-1]
    expected = fp32.log_probs(states, lines, tokens)
    assert int8.log_probs(states.numpy(), lines, tokens) == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("name", PINNED)
def test_the_cached_tokenizer_splits_as_transformers_does(name):
    traits_of(name)
    _traits.cache_clear()  # so that it is read from its file
    text = "Héllo [SEP] WORLD，你好🙂 iPhone16 " * 100
    expected = load_pretrained(AutoTokenizer, name)(
        text, return_offsets_mapping=True, split_special_tokens=True
    )
    found = traits_of(name).tokenizer.encode(text)
    assert (found.ids, found.offsets) == (expected["input_ids"], expected["offset_mapping"])


def test_another_precision_is_another_version(int8, fp32):
    assert (int8.version[-5:], fp32.version[-5:]) == ("-int8", "-fp32")


def test_padding_as_on_a_gpu_changes_nothing(fp32, rows):
    alone = torch.cat([fp32.encode([row], [[1]]) for row in rows])
    fp32.batcher = TokenBatcher.for_gpu()
    torch.testing.assert_close(fp32.encode(rows, [[1]] * len(rows)), alone, atol=1e-3, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_half_precision_on_a_gpu_stays_close_to_fp32(fp32, rows):
    states = load_encoder(DEFAULT_MODEL, device="cuda").encode(rows)
    assert torch.cosine_similarity(states.cpu(), fp32.encode(rows)).mean() > 0.99


def test_a_model_that_cannot_be_had_is_one_line_that_says_what_to_do(tmp_path):
    with pytest.raises(DecloakError, match="--profile fast") as error:
        load_encoder(str(tmp_path))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("name", ["cuda:99", "gpu", "cuda:x"])
def test_an_unknown_device_is_refused(name):
    with pytest.raises(DecloakError, match="--device auto"):
        pick_device(name)
