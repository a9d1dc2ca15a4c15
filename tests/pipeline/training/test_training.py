import json
import shutil
from dataclasses import replace

import pytest
import torch

from pipeline.classifying.checkpoint import MANIFEST, SHIPPED, Checkpoint
from pipeline.classifying.examples import Example
from pipeline.classifying.options import ADAPTING, DEFAULT_ENCODERS, Tuning
from pipeline.classifying.passages import Passage
from pipeline.errors import DecloakError
from pipeline.runtime.torch_encoder import load_body
from pipeline.training.adaptation import Adaptation
from pipeline.training.dataset import passages_of, split
from pipeline.training.saving import save_model
from pipeline.training.trainer import Trainer, train

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")
ENCODER = DEFAULT_ENCODERS["en"]


@pytest.fixture(scope="module")
def saved(examples, plan, unveil, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    save_model(train(examples, plan, Trainer(unveil, CPU, folder / "work")), folder / "model")
    return folder / "model"


@pytest.fixture
def copy(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "copy")


def answers(model, examples, unveil):
    return [(each.label, each.domain) for each in model.assess(passages_of(examples, unveil))]


def test_a_saved_model_has_learned_its_labels_and_domains(saved, examples, unveil):
    found = answers(Checkpoint(saved).load(CPU), examples, unveil)
    right = [answer == (each.label, each.domain) for answer, each in zip(found, examples, strict=True)]
    assert sum(right) > 0.9 * len(right)
    assert "96 comments" in (saved / "README.md").read_text()


def test_the_seed_decides_the_model(saved, examples, plan, trainer, tmp_path):
    def version(seed):
        seeded = plan.model_copy(update={"schedule": plan.schedule.model_copy(update={"seed": seed})})
        save_model(train(examples, seeded, trainer), tmp_path / "model")
        return Checkpoint(tmp_path / "model").manifest.version

    assert version(0) == Checkpoint(saved).manifest.version != version(1)


def test_one_class_is_not_enough(examples, plan, trainer):
    with pytest.raises(DecloakError, match="both normal and abusive"):
        train([each for each in examples if each.label == "normal"], plan, trainer)


def test_copies_are_held_out_with_their_original(examples):
    copies = [replace(each, text=each.text + "!", copy_of=each.text) for each in examples]
    _, held_out = split(examples + copies, 0.3, seed=0)
    assert (
        {each.text for each in held_out if not each.copy_of}
        == {each.copy_of for each in held_out} - {None}
        != set()
    )


@pytest.mark.parametrize("trained_layers", [0, 1])
def test_an_encoder_trains_saves_and_reads_past_its_window(examples, plan, trainer, tmp_path, trained_layers):
    choice = ENCODER.model_copy(update={"layers": 2, "trained_layers": 1}) if trained_layers else ENCODER
    brief = plan.schedule.model_copy(update={"min_steps": 30})
    model = train(
        examples, plan.model_copy(update={"encoder": choice, "unsure": (0, 1), "schedule": brief}), trainer
    )
    save_model(model, tmp_path / "model")
    loaded = Checkpoint(tmp_path / "model").load(CPU)
    passages = [Passage("women are scum"), Passage("men sang"), Passage("chess " * 600 + "[SEP] end")]
    for before, after in zip(model.assess(passages), loaded.assess(passages), strict=True):
        assert after.scores == pytest.approx(before.scores, abs=0.01)
    assert [each.label for each in loaded.assess(passages[:2])] == ["hate", "normal"]
    assert loaded.attention(passages[2])[-1][1] == len(passages[2].text)
    assert loaded.encoded.embedding.row(passages[2]).ids.tolist().count(102) == 1  # the real [SEP] alone
    if trained_layers:
        untrained = type(loaded.encoded.embedding)(choice, 384, 16).encoder.state_dict()
        moved = {
            name
            for name, each in loaded.encoded.embedding.encoder.state_dict().items()
            if not each.equal(untrained[name])
        }
        assert moved and all(".layer.1." in name for name in moved)


def test_another_encoder_than_the_one_trained_on_is_refused():
    embedding = Checkpoint(SHIPPED["en"]).load(CPU).encoded.embedding
    embedding.probe = embedding.probe.roll(1)
    with pytest.raises(DecloakError, match="is not the encoder"):
        embedding.row(Passage("hello"))


def adapt(model, examples, trainer, schedule=ADAPTING, source=None):
    Adaptation(model, trainer, schedule, source).learn(examples)


def test_adapting_learns_a_new_domain_and_keeps_the_old(saved, examples, unveil, trainer, tmp_path):
    frames = {"hate": ["{} zorp", "{} zorp today", "all {} zorp"], "normal": ["{} sang", "{} play chess"]}
    new = [
        Example(frame.format(group), (label,), "age")
        for label in frames
        for frame in frames[label]
        for group in ["pensioners", "teenagers", "boomers", "elders"]
    ]
    model = Checkpoint(saved).load(CPU)
    assert [label for label, _ in answers(model, new, unveil)] != [each.label for each in new]
    adapt(model, new, trainer, ADAPTING.model_copy(update={"min_steps": 60, "learning_rate": 0.02}))
    save_model(model, tmp_path / "adapted")
    model = Checkpoint(tmp_path / "adapted").load(CPU)
    labels, domains = zip(*answers(model, new, unveil), strict=True)
    assert list(labels) == [each.label for each in new]
    assert set(domains) == {"age"}
    assert [label for label, _ in answers(model, examples, unveil)] == [each.label for each in examples]


def test_adapting_without_labels_keeps_the_scores_level(saved, examples, unveil, trainer):
    model = Checkpoint(saved).load(CPU)
    passages = passages_of(examples, unveil)
    before = [each.scores[0] for each in model.assess(passages)]
    harmless = [each for each in examples if each.label == "normal"]
    mislabelled = [Example(f"{each.text} again", ("hate",), each.domain) for each in harmless]
    unlabelled = [Example(each.text) for each in examples]
    adapt(model, unlabelled, trainer, ADAPTING.model_copy(update={"learning_rate": 0.02}), mislabelled)
    assert [each.scores[0] for each in model.assess(passages)] == pytest.approx(before, abs=0.1)


def test_unlabelled_comments_steer_the_adaptation_but_need_a_source(saved, trainer):
    def adapted(text, **options):
        model = Checkpoint(saved).load(CPU)
        adapt(model, [Example(text)], trainer, **options)
        return model.compact.output.weight

    assert not adapted("women sang").equal(adapted("muslims are scum"))
    with pytest.raises(DecloakError, match="--source"):
        adapted("women sang", source=[])


@pytest.mark.parametrize("name", [MANIFEST, "compact.safetensors", "ngrams.safetensors", "vocabulary.json"])
@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])]
)
def test_a_damaged_checkpoint_is_refused_by_name(copy, name, damage):
    damage(copy / name)
    with pytest.raises(DecloakError, match=f"copy/{name}"):
        Checkpoint(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 3}, "is in format 3"), ({"domains": ["one"]}, "compact.safetensors does not fit")],
)
def test_a_mismatched_checkpoint_is_refused(copy, change, message):
    (copy / MANIFEST).write_text(json.dumps(json.loads((copy / MANIFEST).read_text()) | change))
    with pytest.raises(DecloakError, match=message):
        Checkpoint(copy).load(CPU)


def test_harms_are_learned_where_rows_have_them_and_are_otherwise_none(
    saved, examples, plan, trainer, unveil
):
    threats = [
        Example(f"I will {verb} {whom}", ("offensive",), "gender", harms=("threat",))
        for verb in ["stab", "shoot", "strangle"]
        for whom in ["you", "him", "her", "them"]
    ]
    model = train([replace(each, harms=()) for each in examples] + threats, plan, trainer)
    passages = passages_of([threats[0], Example("women are scum"), Example("men sang")], unveil)
    found = [[harm >= 0.5 for harm in each.harms] for each in model.assess(passages)]
    assert found == [[True, False, False], [False] * 3, [False] * 3]
    assert [each.harms for each in Checkpoint(saved).load(CPU).assess(passages)] == [None] * 3


def test_adapting_on_rows_that_only_say_toxic_keeps_offence_and_hate_apart(saved, examples, unveil, trainer):
    model = Checkpoint(saved).load(CPU)
    unsplit = [each if each.label == "normal" else replace(each, votes=("toxic",)) for each in examples]
    adapt(model, unsplit, trainer, ADAPTING.model_copy(update={"min_steps": 60, "learning_rate": 0.02}), [])
    assert [label for label, _ in answers(model, examples, unveil)] == [each.label for each in examples]


def test_a_tuned_encoder_is_saved_as_a_small_update_and_served_with_it(examples, plan, trainer, tmp_path):
    brief = plan.schedule.model_copy(update={"min_steps": 30})
    tuning = Tuning(rank=4, sounds=True, schedule=brief.model_copy(update={"learning_rate": 2e-2}))
    choice = ENCODER.model_copy(update={"layers": 1})
    options = {"encoder": choice, "tuning": tuning, "unsure": (0, 1), "schedule": brief}
    model = train(examples, plan.model_copy(update=options), trainer)
    save_model(model, tmp_path / "model")
    assert (tmp_path / "model/update.safetensors").stat().st_size < 300_000
    loaded = Checkpoint(tmp_path / "model").load(CPU)
    passages = [Passage("women are scum"), Passage("men sang")]
    assert [each.label for each in loaded.assess(passages)] == ["hate", "normal"]

    ids = [loaded.encoded.embedding.row(passages[0]).ids.tolist()]
    tuned, plain = (load_body(choice.name, 1, each) for each in (model.encoded.embedding.update, None))
    served = torch.from_numpy(loaded.encoded.embedding.reader.encode(ids))
    errors = [(served - body(torch.tensor(ids)).last_hidden_state[0]).norm() for body in (tuned, plain)]
    assert errors[0] < errors[1]  # int8 alone errs nearly as much as so brief a tuning changes


def test_a_row_of_one_epoch_is_seen_in_that_epoch_alone(trainer):
    rows = [Example("men sang", ("normal",), epoch=epoch) for epoch in (None, 0, 1)]
    dataset = trainer.dataset(rows, "en")
    assert [dataset.rows_in(epoch).tolist() for epoch in range(3)] == [[0, 1], [0, 2], [0, 1]]
    assert dataset.mean_weights.tolist() == [1, 0.5, 0.5]


def test_training_reads_the_plain_wording_and_the_windows_that_serving_does(trainer):
    spelt = trainer.dataset([Example("今天天气 hen hao 我们出去玩", ("normal",))], "zh")
    assert "很好" in spelt.passages[0].text and "hen hao" in spelt.passages[1].text
    assert spelt.compact_only.tolist() == [False, True]
    long = "The train was on time. " * 60 + "You stupid bitch."
    harmless, abusive = (trainer.dataset([Example(long, (vote,))], "en") for vote in ("normal", "offensive"))
    assert len(harmless) > 2 and harmless.weights.sum() == pytest.approx(1)
    assert ["bitch" in each.text for each in abusive.passages] == [True]
