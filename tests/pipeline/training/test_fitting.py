import numpy as np
import pytest
import torch
from scipy.special import expit

from pipeline.classifying.blend import Blend
from pipeline.classifying.compact import CompactEmbedding, vocabulary_of
from pipeline.classifying.network import Tad
from pipeline.classifying.options import Architecture, Schedule
from pipeline.classifying.passages import Passage
from pipeline.classifying.questions import Heads
from pipeline.training import losses, snapshots
from pipeline.training.calibration import refitted
from pipeline.training.fitting import Fit
from pipeline.training.weighting import MAX_RATIO, WeightingNetwork

pytestmark = pytest.mark.slow

DOMAINS = ["gender", "race", "religion"]
TARGET = [Passage("muslims sang today"), Passage("christians play chess")]


@pytest.fixture
def dataset(trainer, examples):
    return trainer.dataset(examples, "en", DOMAINS)


def new_fit(dataset, **switches):
    """Whatever the switches, the parameters that both networks have start equal."""
    own = {name: switches.pop(name) for name in list(switches) if name in Architecture.model_fields}
    torch.manual_seed(0)
    embedding = CompactEmbedding(vocabulary_of(dataset.passages), 16)
    whole = Tad(embedding, len(DOMAINS), Architecture(width=16), Heads())
    for parameter in whole.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    network = Tad(embedding, len(DOMAINS), Architecture(width=16, **own), Heads())
    for name, parameter in network.named_parameters():
        parameter.data = whole.get_parameter(name).data[: len(parameter)]
    return Fit(network, dataset, Schedule(**{"min_steps": 0, "batch_size": 200} | switches), TARGET)


def gradient(fit):
    fit.network.eval()  # so that dropout is no cause of a difference
    fit.objective(fit.batches[0]).backward()
    return fit.network.embedding.vectors.grad


@pytest.mark.parametrize(
    "switch",
    [
        {"infusion": 0},
        {"marks": False},
        {"lstm": False},
        {"descriptors": False},
        {"self_attention": False},
        {"ensemble": False},
        {"weighting": False},
        {"weighted_loss": True},
        {"upsampling": True},
    ],
    ids=str,
)
def test_each_part_changes_the_gradients(dataset, switch):
    whole = gradient(new_fit(dataset))
    assert torch.allclose(gradient(new_fit(dataset)), whole, atol=1e-8)
    assert not torch.allclose(gradient(new_fit(dataset, **switch)), whole, atol=1e-6)


def test_infusion_draws_attention_to_the_lexicon(dataset):
    def attention_on_lexicon(infusion):
        fit = new_fit(dataset, infusion=infusion, min_steps=25, learning_rate=0.02, weighting=False)
        fit.run("")
        output = fit.network(fit.rows)
        return -losses.knowledge_loss(output.attention, output.in_lexicon).sum()

    assert attention_on_lexicon(2.0) > 1.2 * attention_on_lexicon(0)


def test_padding_changes_no_output(dataset):
    fit = new_fit(dataset)
    network = fit.network.eval()
    alone = torch.cat([network([row]).labels for row in fit.rows[:20]])
    assert torch.allclose(network(fit.rows).labels[:20], alone, atol=1e-5)


def test_an_interrupted_fit_resumes_and_ends_where_a_whole_one_does(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "SECONDS_BETWEEN", 0)
    whole = new_fit(dataset, min_steps=6)
    whole.run("")
    taken = []

    def run(stop_at):
        fit = new_fit(dataset, min_steps=6)

        def step(number):
            if number == stop_at:
                raise KeyboardInterrupt
            taken.append(number)
            Fit.step(fit, number)

        fit.step = step
        fit.run("", tmp_path)
        return fit

    with pytest.raises(KeyboardInterrupt):
        run(stop_at=4)
    resumed = run(stop_at=None)
    assert taken == list(range(6))
    torch.testing.assert_close(resumed.network.state_dict(), whole.network.state_dict())


def test_source_rows_like_the_target_weigh_more_within_bounds():
    torch.manual_seed(0)
    like, unlike, target = torch.randn(50, 4) + 2, torch.randn(50, 4) - 2, torch.randn(50, 4) + 2
    source, network = torch.cat([like, unlike]), WeightingNetwork(4)
    optimiser = torch.optim.SGD(network.parameters(), 0.3)
    for _ in range(50):
        optimiser.zero_grad()
        network.discriminator_loss(source, target).backward()
        optimiser.step()
    weights = network.instance_weights(source)
    assert weights[:50].mean() > 3 * weights[50:].mean()
    assert weights.mean() == pytest.approx(1)
    assert weights.max() / weights.min() <= MAX_RATIO**2 + 1e-3


def test_a_toxic_row_is_indifferent_between_offensive_and_hate():
    labels = torch.tensor([[0.2, 0.7, 0.1], [0.2, 0.1, 0.7]]).log()
    loss = losses.label_loss(labels, torch.tensor([[0, 0, 0, 1.0]] * 2))
    assert loss.tolist() == pytest.approx([-np.log(0.8)] * 2)


def test_calibration_tames_an_overconfident_member_and_leaves_the_unasked_question():
    member = np.array([[7.0, 1.4], [-7.0, 1.4]] * 500)
    toxic = np.array([True, False] * 400 + [False, True] * 100)
    shares = np.stack([~toxic, 0 * toxic, 0 * toxic, toxic], 1).astype(float)
    blend = refitted(Blend.even(1), [member], shares, np.ones(1000))
    assert expit(blend.answers([member])[:2, 0]) == pytest.approx([0.8, 0.2], abs=0.01)
    assert blend.hate == Blend.even(1).hate
