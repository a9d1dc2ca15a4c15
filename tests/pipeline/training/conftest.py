import itertools

import pytest
import torch

from pipeline.classifying.examples import Example
from pipeline.classifying.options import Architecture, Plan, Schedule
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.trainer import Trainer

GROUPS = {"gender": ["women", "men"], "religion": ["muslims", "christians"], "race": ["asians", "africans"]}
FRAMES = {
    "normal": [
        "{} run our library",
        "I had lunch with {}",
        "{} are welcome",
        "some {} sang",
        "{} play chess",
    ],
    "hate": ["{} are scum", "get rid of all {}"],
    "offensive": ["you idiot, leave {} alone"],
}


@pytest.fixture(scope="package")
def examples():
    return [
        Example(frame.format(group) + ending, (label,), domain)
        for (domain, groups), (label, frames) in itertools.product(GROUPS.items(), FRAMES.items())
        for group, frame, ending in itertools.product(groups, frames, ["", " today"])
    ]


@pytest.fixture(scope="package")
def unveil():
    return Stages(PipelineSettings(profile="fast")).unveil


@pytest.fixture
def trainer(unveil, tmp_path):
    return Trainer(unveil, torch.device("cpu"), tmp_path / "work")


@pytest.fixture(scope="package")
def plan():
    schedule = Schedule(min_steps=100, batch_size=16, learning_rate=0.02)
    return Plan(language="en", architecture=Architecture(width=16), schedule=schedule)
