"""What serves on a CPU must agree with the torch modules that training fits."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pipeline.classifying.checkpoint import SHIPPED, Checkpoint
from pipeline.classifying.compact import CompactEmbedding, vocabulary_of
from pipeline.classifying.model import Model
from pipeline.classifying.network import Tad
from pipeline.classifying.ngrams import GramBatch, features_of
from pipeline.classifying.onnx_model.loading import load_onnx_model
from pipeline.classifying.options import Architecture, Plan
from pipeline.classifying.passages import Mark, Passage
from pipeline.classifying.questions import Heads, answers_of
from pipeline.classifying.tokens import TOKEN, TokenBatch, tokenise
from pipeline.classifying.trainable_ngrams import Ngrams
from pipeline.errors import DecloakError
from pipeline.runtime.torch_encoder import load_body
from pipeline.training.saving import save_model
from tests.support.checkpoints import tuned_checkpoint

CPU = torch.device("cpu")
PASSAGES = [
    Passage("你就是个废物,滚吧", (Mark(4, 6, 2, 2),)),
    Passage("好"),
    Passage(""),
    Passage("今天天气 hen hao,我们出去玩。" * 12),
    Passage("those people are idiots", (Mark(0, 12, 1, 0), Mark(17, 23, 2, 1))),
    Passage("哈哈哈哈哈哈哈哈"),
]
SWITCHES = [name for name, field in Architecture.model_fields.items() if field.annotation is bool]
PARTS = ["你们", "dou shi", "it's", "’", "'", " ", "\u0301", "\n", "a1", "12", ",", "x" * 23, "é", "_"]
texts = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=8).map("".join)


def random_checkpoint(folder, architecture, heads):
    torch.manual_seed(0)
    embedding = CompactEmbedding(vocabulary_of(PASSAGES * 3)[:-3], architecture.width)
    network, ngrams = Tad(embedding, 3, architecture, heads), Ngrams(heads)
    for tensor in (*network.parameters(), ngrams.weights):  # many start at zero, which would hide a slip
        torch.nn.init.normal_(tensor, std=0.5)
    plan = Plan(language="zh", architecture=architecture)
    save_model(Model(plan, ["gender", "general", "race"], ngrams, network, None), folder)
    return Checkpoint(folder)


def assert_agree(served, trained):
    for name, network in trained.networks.items():
        rows = [network.embedding.row(each) for each in PASSAGES]
        for found, expected in zip(served.networks[name].predict(rows), network.predict(rows), strict=True):
            np.testing.assert_allclose(found, expected, atol=1e-3)
        assert served.networks[name].attention(rows[0]) == pytest.approx(network.attention(rows[0]), abs=1e-4)
    for found, expected in zip(served.assess(PASSAGES), trained.assess(PASSAGES), strict=True):
        assert found.scores == pytest.approx(expected.scores, abs=1e-4)
        assert (found.domain, found.harms) == (expected.domain, pytest.approx(expected.harms, abs=1e-4))


@pytest.mark.parametrize("heads", [Heads(softmax=True), Heads(), Heads(harms=True)], ids=str)
@pytest.mark.parametrize("off", [[], *([name] for name in SWITCHES), SWITCHES], ids=str)
def test_each_architecture_answers_as_in_torch(tmp_path, off, heads):
    checkpoint = random_checkpoint(tmp_path, Architecture(width=8, **dict.fromkeys(off, False)), heads)
    served, trained = load_onnx_model(checkpoint), checkpoint.load(CPU)
    assert_agree(served, trained)

    features = [features_of(each, tokenise(each.text)) for each in PASSAGES]
    outputs = torch.stack([torch.tensor(values) @ trained.ngrams.weights[at] for at, values in features])
    expected = answers_of(*trained.ngrams.split(outputs))
    np.testing.assert_allclose(served.ngrams.predict_batch(GramBatch(PASSAGES)), expected, atol=1e-4)
    np.testing.assert_allclose(served.ngrams.predict(features), expected, atol=1e-4)


@pytest.mark.parametrize("language", SHIPPED)
@pytest.mark.parametrize("profile", ["fast", "balanced"])
def test_the_shipped_models_answer_as_in_torch(language, profile):
    checkpoint, compact_only = Checkpoint(SHIPPED[language]), profile == "fast"
    assert_agree(load_onnx_model(checkpoint, compact_only), checkpoint.load(CPU, compact_only=compact_only))


@pytest.mark.slow
def test_harms_and_an_update_with_sounds_are_served_as_they_were_trained(tmp_path):
    checkpoint = tuned_checkpoint(tmp_path)
    served, trained = load_onnx_model(checkpoint), checkpoint.load(CPU)
    assert_agree(served, trained)
    assert all(len(each.harms) == 3 for each in served.assess(PASSAGES))

    update, encoder = checkpoint.update(), checkpoint.manifest.plan.encoder
    sounds = {name: array for name, array in update.items() if name.startswith("embeddings.")}
    low_rank = {name: array for name, array in update.items() if name not in sounds}
    ids = [served.encoded.embedding.row(PASSAGES[0]).ids.tolist()]
    states = torch.from_numpy(served.encoded.embedding.reader.encode(ids))
    with_both, *with_one = (
        (states - load_body(encoder.name, encoder.layers, each)(torch.tensor(ids))[0][0]).norm()
        for each in (update, sounds, low_rank)
    )
    assert with_both < min(with_one) / 3


def test_a_passage_scores_the_same_alone_and_in_a_batch():
    model = load_onnx_model(Checkpoint(SHIPPED["zh"]), compact_only=True)
    for passage, together in zip(PASSAGES, model.assess(PASSAGES), strict=True):
        assert model.assess([passage])[0].scores == pytest.approx(together.scores, abs=1e-5)
    assert model.assess([]) == []


def test_weights_of_another_shape_are_refused_as_they_load(tmp_path):
    checkpoint = random_checkpoint(tmp_path, Architecture(width=8), Heads())
    checkpoint.manifest.domains.append("region")
    with pytest.raises(DecloakError, match="does not fit"):
        load_onnx_model(checkpoint)


@given(st.lists(texts, max_size=3), st.integers(0, 6), st.integers(1, 4))
def test_a_batch_holds_the_tokens_and_marks_of_each_passage(texts, start, length):
    passages = [Passage(text, (Mark(start, start + length, 2, 1),)) for text in texts]
    batch = TokenBatch(passages)
    for row, passage in enumerate(passages):
        own = slice(*batch.bounds[row : row + 2])
        words = [match.span() for match in TOKEN.finditer(passage.text)] or [(0, 0)]
        syllables = [tuple(each) for each in batch.offsets[own].tolist()]
        for first, stop in words:  # each is one token, or is divided exactly
            while (token := syllables.pop(0))[1] < stop:
                assert token[0] == first and passage.text[first:stop].isalpha()
                first = token[1]
            assert token == (first, stop)
        assert not syllables
        assert batch.marks()[own].tolist() == passage.marks_on(batch.offsets[own]).tolist()
