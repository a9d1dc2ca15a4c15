"""Serving on a CPU leaves the training libraries alone: they take seconds and most of a worker's memory."""

import subprocess
import sys

import pytest

from tests.support.checkpoints import tuned_checkpoint

SERVE = """
import sys
import agents.worker, decloak.cli
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

stages = Stages(PipelineSettings(profile=sys.argv[1], device="cpu", model=sys.argv[2:]))
stages.filter.check()
stages.classify.check()
texts = ["你就是个辣鸡", "ni men dou shi pian zi", "what an 1d10t", "今天天气不错。不过他真烦人"]
assert all(each.label for each in stages.moderate([Comment("", text) for text in texts]))
assert stages.classify.attention(texts[0])
print(*sorted({"torch", "transformers", "scipy", "sklearn", "onnx", "pypinyin"} & sys.modules.keys()))
"""


def imported(*arguments):
    return subprocess.check_output([sys.executable, "-c", SERVE, *arguments])


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["fast", "balanced"])
def test_serving_on_a_cpu_imports_no_training_library(profile):
    imported(profile)  # an empty cache is filled with their help
    assert imported(profile).split() == []


@pytest.mark.slow
def test_nor_does_serving_a_tuned_encoder(tmp_path):
    tuned_checkpoint(tmp_path)
    imported("balanced", tmp_path)
    assert imported("balanced", tmp_path).split() == []
