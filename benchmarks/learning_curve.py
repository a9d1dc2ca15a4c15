"""What the written rows are worth: `python -m benchmarks.learning_curve --data DIR`.

The n-gram model trains in seconds, so it is fitted on the Chinese recipe with each share of those rows.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.results import publish
from lexicons.loader import BUNDLED, load_lexicon
from pipeline.classifying.examples import Example
from pipeline.classifying.ngrams import features_of
from pipeline.classifying.questions import TOXIC, Heads
from pipeline.classifying.tokens import tokenise
from pipeline.classifying.trainable_ngrams import Ngrams
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.dataset import Dataset, passages_of
from pipeline.training.linear import fit_ngrams
from recipes import chinese, labelled
from recipes.authored import Authored
from recipes.mixing import drawn

SHARES = 0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1
EVERYDAY_FLAGGED = 0.01
DERIVED = "written", "cloaked", "rambling", "padded"  # the last three hold copies of written rows


def _abuse(examples: Sequence[Example]) -> list[Example]:
    return [each for each in examples if each.label != "normal"]


def main(data: Annotated[Path, typer.Option()]) -> None:
    unveil = Stages(PipelineSettings(profile="fast")).unveil
    sources = chinese.sources(data, Authored("zh", load_lexicon([BUNDLED])))
    written = drawn(sources["written"], len(sources["written"]))
    others = [each for name, source in sources.items() if name not in DERIVED for each in source]
    examples = others + written
    passages = passages_of(examples, unveil)
    sets = {
        "everyday": labelled.harmless(data),
        "ChineseHarm": labelled.chineseharm(data),
        "PCR": _abuse(labelled.pcr(data)),
        "ToxiCN": _abuse(labelled.toxicn(data, "test")),
    }
    features = {
        name: [features_of(each, tokenise(each.text)) for each in passages_of(rows, unveil)]
        for name, rows in sets.items()
    }

    def caught(count: int) -> list[str]:
        ngrams, end = Ngrams(Heads()), len(others) + count
        fit_ngrams(ngrams, Dataset.of(examples[:end], passages[:end], ()))
        everyday, *abusive = (ngrams.predict(each)[:, TOXIC] for each in features.values())
        threshold = np.quantile(everyday, 1 - EVERYDAY_FLAGGED)
        return [f"{count:,}", *(f"{(each > threshold).mean():.0%}" for each in abusive)]

    header = ["written rows", *list(sets)[1:]]
    publish("learning-curve", header, [caught(round(share * len(written))) for share in SHARES])


if __name__ == "__main__":
    typer.run(main)
