"""What the two costly helpers of `balanced` gain: `python -m benchmarks.worth --data DIR`."""

from pathlib import Path
from statistics import mean
from typing import Annotated

import numpy as np
import typer

from benchmarks.classification import moderated, toxic_f1
from benchmarks.results import publish
from benchmarks.timing import cpu_seconds
from benchmarks.traffic import real_traffic
from benchmarks.unveiling import correction_f1, loaded, unveiled
from decloak.batches import batches
from pipeline.classifying.examples import TOXIC, Example
from pipeline.classifying.wording.search import WordingSearch
from pipeline.records import Comment
from pipeline.stages import Stages
from recipes import labelled
from recipes.data import c2tu, c2tu_lexicon, toxibench

TIMED, TURNS = 768, 4
ROWS_A_CLOAK = 100
STEP = 3  # every third ToxiCloakCN row


def _variants(lexicon: str = "bundled") -> dict[str, Stages]:
    whole, no_model, no_search = (loaded("balanced", lexicon) for _ in range(3))
    no_model.filter = loaded("fast", lexicon).filter
    no_search.classify.wording = WordingSearch(pinyin_only=True)
    return {
        "`balanced`": whole,
        "without the filter's language model": no_model,
        "without the plain-wording search": no_search,
    }


def _correction(stages: Stages, data: Path) -> str:
    cloaked, meant = (c2tu(data, "ToxicloakCN", part)[::STEP] for part in ("key", "base"))
    return correction_f1(cloaked, meant, [each.unveiled for each in unveiled(stages, cloaked)])


def _accuracy(stages: Stages, data: Path) -> list[str]:
    abuse = [
        Example(text, (TOXIC,)) for pairs in toxibench(data).values() for _, text in pairs[:ROWS_A_CLOAK]
    ]
    pcr = labelled.pcr(data)
    return [
        _correction(stages, data),
        f"{mean(each.label != 'normal' for each in moderated(stages, abuse)):.1%}",
        f"{toxic_f1(pcr, moderated(stages, pcr)):.1f}",
    ]


def _milliseconds(variants: list[Stages], texts: list[str]) -> list[str]:
    """They take turns on each batch, and the fastest turn counts, since other load only ever adds time."""
    totals = np.zeros(len(variants))
    for batch in batches((Comment("", text) for text in texts[:TIMED]), limit=128):
        totals += np.min(
            [[cpu_seconds(each.moderate, batch)[0] for each in variants] for _ in range(TURNS)], 0
        )
    return [f"{total / TIMED * 1000:.1f}" for total in totals]


def main(data: Annotated[Path, typer.Option()]) -> None:
    restoring = [_correction(each, data) for each in _variants(c2tu_lexicon(data, "ToxicloakCN")).values()]
    variants = _variants()
    accuracy = [_accuracy(stages, data) for stages in variants.values()]
    costs = _milliseconds(list(variants.values()), real_traffic(data))
    corrections = ["ToxiCloakCN correction F1, the paper's lexicon", "the bundled ones"]
    publish(
        "worth",
        ["", "CPU ms a real comment", *corrections, "ToxiBenchCN flagged", "PCR macro-F1"],
        ([*cells, *rest] for *cells, rest in zip(variants, costs, restoring, accuracy, strict=True)),
    )


if __name__ == "__main__":
    typer.run(main)
