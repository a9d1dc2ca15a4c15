"""What adapting the shipped Chinese model on 1,000 of ToxiCN's training rows gains on its test rows."""

import random
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.classification import moderated, three_class_f1, toxic_f1
from benchmarks.tables import print_table
from pipeline.classifying.checkpoint import SHIPPED, Checkpoint
from pipeline.classifying.examples import Example
from pipeline.runtime.devices import pick_device
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.adaptation import adapt
from pipeline.training.saving import save_model
from pipeline.training.trainer import Trainer
from recipes import labelled

ROWS = 1_000
EVERYDAY_ROWS = 2_000


def main(data: Annotated[Path, typer.Option()]) -> None:
    new = random.Random(0).sample(labelled.toxicn(data, "train"), ROWS)
    test, everyday = labelled.toxicn(data, "test"), labelled.harmless(data)[:EVERYDAY_ROWS]
    stages, fast = Stages(PipelineSettings()), Stages(PipelineSettings(profile="fast"))
    unveiled = moderated(stages, test + everyday)

    def scores(models: list[Path]) -> list[str]:
        verdicts = Stages(PipelineSettings(model=models)).classify(unveiled) if models else unveiled
        own, flagged = verdicts[: len(test)], sum(each.label != "normal" for each in verdicts[len(test) :])
        return [
            f"{toxic_f1(test, own):.1f}",
            f"{three_class_f1(test, own):.1f}",
            f"{flagged / len(everyday):.1%}",
        ]

    def adapted(examples: list[Example]) -> list[str]:
        with TemporaryDirectory() as folder:
            started = time.perf_counter()
            trainer = Trainer(fast.unveil, pick_device(), Path(folder, "work"))
            model = Checkpoint(SHIPPED["zh"]).load(trainer.device)
            adapt(model, examples, trainer)
            save_model(model, Path(folder, "model"))
            seconds = time.perf_counter() - started
            return [*scores([Path(folder, "model")]), f"{seconds:.0f} s"]

    print_table(
        [
            "ToxiCN test, macro-F1",
            "toxic or not",
            "three classes",
            "everyday comments flagged",
            "time to adapt",
        ],
        [
            ["shipped", *scores([]), ""],
            [f"adapted on {ROWS:,} labelled rows", *adapted(new)],
            ["adapted on the same rows without labels", *adapted([replace(each, votes=()) for each in new])],
        ],
    )


if __name__ == "__main__":
    typer.run(main)
