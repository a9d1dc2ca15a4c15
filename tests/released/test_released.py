import asyncio
import json
import shutil
import zipfile
from pathlib import Path

import pytest
import torch
from aiokafka import ConsumerRecord
from typer.testing import CliRunner

from agents.dead_letters import DeadLetter
from decloak import Moderator
from decloak.cli import app, replay
from decloak.feedback import Feedback
from decloak.server.app import build_app
from decloak.server.services import Services
from decloak.settings import load_settings
from pipeline.classifying.checkpoint import Checkpoint
from pipeline.classifying.passages import Mark, Passage
from pipeline.records import Matched, Unveiled, Verdict
from pipeline.stages import Stages
from tests.released import views
from tests.released.views import GIVEN, WRITTEN


def written(name):
    return json.loads((WRITTEN / name).read_bytes())


def lines(name):
    return (WRITTEN / name).read_text(encoding="utf-8").splitlines()


def narrowed(today, released):
    """`today` without the fields that have been added since."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: narrowed(today[key], released[key]) for key in released if key in today}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(narrowed, today, released))
    return today


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, as the release left it."""
    shutil.copytree(GIVEN, tmp_path, dirs_exist_ok=True)
    shutil.copy(WRITTEN / "replay.json", tmp_path)
    with zipfile.ZipFile(WRITTEN / "checkpoint.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_every_name_argument_command_flag_topic_and_route_is_still_there():
    settings = load_settings()
    today = views.interface(asyncio.run(build_app(Services(settings), Stages(settings))))
    assert [line for line in lines("interface.txt") if line not in today] == []


@pytest.mark.parametrize(
    ("topic", "kind"),
    [("candidates", Matched), ("unveiled", Unveiled), ("labeled", Verdict), ("feedback", Feedback)],
)
def test_records_open_whole(topic, kind):
    released = [json.loads(line) for line in lines(f"{topic}.jsonl")]
    today = [kind.from_json(line).to_dict() for line in lines(f"{topic}.jsonl")]
    assert released
    assert narrowed(today, released) == released


def test_records_left_between_stages_by_an_upgrade_get_their_verdicts(bundled):
    stages = bundled("fast")
    refiltered = stages.filter([Matched.from_json(line) for line in lines("candidates.jsonl")])
    expected = [Verdict.from_json(line) for line in lines("labeled.jsonl")]
    for records in refiltered, [Unveiled.from_json(line) for line in lines("unveiled.jsonl")]:
        assert [
            (each.id, each.unveiled, each.label, each.source, each.meta) for each in stages.classify(records)
        ] == [(each.id, each.unveiled, each.label, each.source, each.meta) for each in expected]


def test_a_dead_letter_is_listed_as_it_was():
    letter = written("dead-letter.json")
    listed, headers = letter["listed"], [(name, value.encode()) for name, value in letter["headers"].items()]
    key, value = listed["key"].encode(), listed["value"].encode()
    record = ConsumerRecord("comments.dead", 0, 0, listed["timestamp"], 0, key, value, None, 0, 0, headers)
    assert narrowed(DeadLetter.of(record).to_dict(), listed) == listed


def test_word_lists_open_whole_and_an_everyday_word_in_them_is_now_ordinary():
    released, today = written("lexicon.json"), views.lexicon()
    entries = [each | {"ordinary": True} if each["word"] == "垃圾" else each for each in released["entries"]]
    assert narrowed(today["entries"], entries) == entries
    assert today["allowed"] == released["allowed"]


@pytest.mark.parametrize("view", [views.policy, views.settings])
def test_a_users_file_means_what_it_did(view):
    released = written(f"{view.__name__}.json")
    assert narrowed(view(), released) == released


@pytest.mark.parametrize("part", ["compact", pytest.param("whole", marks=pytest.mark.slow)])
def test_a_checkpoint_gives_the_scores_that_it_gave(folder, part):
    released = written("checkpoint-answers.json")
    model = Checkpoint(Path("model")).load(torch.device("cpu"), compact_only=part == "compact")
    passages = [Passage(text, tuple(Mark(*mark) for mark in marks)) for text, marks in released["passages"]]
    assert [(each.scores, each.domain) for each in model.assess(passages)] == [
        (pytest.approx(scores, abs=1e-3), domain) for scores, domain in released[part]
    ]
    assert (model.version, len(model.rehearsal)) == (released["version"], released["rehearsed"])


def test_a_checkpoint_a_lexicon_and_a_policy_still_moderate_together(folder):
    moderator = Moderator(profile="fast", model="model", lexicon="words.csv", policy="policy.toml")
    kind, rude, foreign = moderator.moderate(["欢迎南方人", "你这个垃圾，别烦男人", "Привет всем"])
    assert (kind.label, rude.label, rude.harms) == ("normal", "offensive", None)
    assert [span.word for span in rude.spans] == ["垃圾"]
    assert (foreign.action, foreign.rule) == ("block", "unassessed")


def test_the_same_command_takes_up_an_interrupted_replay(folder, monkeypatch):
    resumed = []

    async def carry_out(_task, _settings, progress, *_files):  # the broker that it names is gone
        resumed.append(progress.model_dump(mode="json"))

    monkeypatch.setattr(replay, "_carry_out", carry_out)
    result = CliRunner().invoke(app, written("replay-command.json"), catch_exceptions=False)
    released = written("replay.json")
    assert narrowed(resumed, [released]) == [released], result.output
