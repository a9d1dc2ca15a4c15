import json
import re
import shutil
import threading
from hashlib import sha256

import pytest
import safetensors.torch
from structlog.testing import capture_logs

from pipeline.classifying import loader
from pipeline.classifying.checkpoint import FILES, MANIFEST, SHIPPED, Checkpoint
from pipeline.classifying.loader import checkpoints_for
from pipeline.errors import DecloakError
from pipeline.records import Comment
from pipeline.reloading import ModelReloader
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from tests.support.checkpoints import always, point, stamp
from tests.support.outside import wait_for


def stages_with(folder):
    return Stages(PipelineSettings(profile="fast", model=[folder]))


def judge(stages):
    (verdict,) = stages.moderate([Comment("1", "今天天气不错")])
    return verdict


def refresh_until(stages, event):
    with capture_logs() as logged:
        return wait_for(
            lambda: stages.refresh_models() or [each for each in logged if event in each["event"]], 60
        )[0]


def cut_short(folder):
    (folder / "ngrams.safetensors").write_bytes(b"half")


def without_manifest(folder):
    (folder / MANIFEST).unlink()


def in_english(folder):
    shutil.copytree(SHIPPED["en"], folder, dirs_exist_ok=True)


def diverged(folder):
    """Whole and well formed, as a training run that blew up would leave it."""
    path, manifest = folder / "compact.safetensors", json.loads((folder / MANIFEST).read_bytes())
    tensors = safetensors.torch.load(path.read_bytes())
    path.write_bytes(safetensors.torch.save({name: each * float("nan") for name, each in tensors.items()}))
    manifest["sha256"][path.name] = sha256(path.read_bytes()).hexdigest()
    (folder / MANIFEST).write_text(json.dumps(manifest))


def test_a_verdict_names_the_ids_on_its_checkpoints_cards(bundled):
    named = dict(each.split("=") for each in judge(bundled("fast")).versions["checkpoint"].split())
    cards = {language: (folder / "README.md").read_text("utf-8") for language, folder in SHIPPED.items()}
    assert named == {language: re.match(r"# Tad model `(\w+)`", card)[1] for language, card in cards.items()}
    assert all(Checkpoint(folder).manifest.sha256.keys() <= set(FILES) for folder in SHIPPED.values())


def test_a_model_is_replaced_by_a_link_and_rolled_back_by_a_copy_and_no_old_answer_is_kept(tmp_path):
    old, new = always("normal", tmp_path / "old"), always("hate", tmp_path / "new")
    stages = stages_with(point(tmp_path / "live", old))
    first, english = judge(stages), stages.classify.models["en"]

    point(tmp_path / "live", new)
    refresh_until(stages, "model replaced")
    second = judge(stages)
    assert (first.label, second.label) == ("normal", "hate")
    assert stamp(new) in second.versions["checkpoint"] and second.versions["model"] != first.versions["model"]
    assert stages.classify.models["en"] is english

    shutil.copytree(old, new, dirs_exist_ok=True)
    refresh_until(stages, "model replaced")
    assert (judge(stages).label, judge(stages).versions) == ("normal", first.versions)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (cut_short, "ngrams.safetensors is damaged"),
        (without_manifest, "cannot be read"),
        (in_english, "now one for en"),
        (diverged, "not numbers"),
    ],
)
def test_a_broken_model_is_refused_and_the_next_good_one_is_taken(tmp_path, damage, cause):
    old, new = always("normal", tmp_path / "old"), always("hate", tmp_path / "new")
    stages = stages_with(point(tmp_path / "live", old))
    before = judge(stages)
    damage(new)

    point(tmp_path / "live", new)
    assert cause in refresh_until(stages, "refused")["error"]
    assert (judge(stages).label, judge(stages).versions) == ("normal", before.versions)

    shutil.copytree(always("hate", tmp_path / "whole"), new, dirs_exist_ok=True)
    refresh_until(stages, "model replaced")
    assert judge(stages).label == "hate"


def test_a_diverged_model_fails_the_check_at_the_start_too(tmp_path):
    diverged(always("normal", tmp_path / "model"))
    with pytest.raises(DecloakError, match="not numbers"):
        stages_with(tmp_path / "model").classify.check()


def test_the_old_model_answers_while_the_new_one_loads(tmp_path, monkeypatch):
    stages = stages_with(point(tmp_path / "live", always("normal", tmp_path / "old")))
    judge(stages)
    loading, may_finish, load = threading.Event(), threading.Event(), loader.served_model

    def slow_load(*arguments, **options):
        loading.set()
        assert may_finish.wait(120)
        return load(*arguments, **options)

    monkeypatch.setattr(loader, "served_model", slow_load)
    reloader = ModelReloader(stages)
    reloader.start()
    try:
        point(tmp_path / "live", always("hate", tmp_path / "new"))
        assert loading.wait(120)
        assert judge(stages).label == "normal"
        may_finish.set()
        wait_for(lambda: judge(stages).label == "hate", 120)
    finally:
        may_finish.set()
        reloader.stop()


def test_one_folder_holds_both_languages_and_a_named_checkpoint_beats_its_own(tmp_path):
    both, alone = tmp_path / "both", always("normal", tmp_path / "alone")
    always("hate", both / "zh")
    in_english(both / "en")
    found = checkpoints_for(PipelineSettings(model=[both]))
    assert {language: each.folder for language, each in found.items()} == {
        "zh": both / "zh",
        "en": both / "en",
    }
    assert checkpoints_for(PipelineSettings(model=[both, alone]))["zh"].folder == alone

    stages = stages_with(point(tmp_path / "live", alone))
    assert judge(stages).label == "normal"
    for folder, label in (both, "hate"), (alone, "normal"):
        point(tmp_path / "live", folder)
        refresh_until(stages, "model replaced")
        assert judge(stages).label == label

    without_manifest(both / "en")
    with pytest.raises(DecloakError, match=re.escape(f"both/en/{MANIFEST} cannot be read")):
        checkpoints_for(PipelineSettings(model=[both]))
