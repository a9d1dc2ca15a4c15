"""Fit the numbers in pipeline/filtering/blend.py: `python -m benchmarks.recipes.blend --data DIR`.

They are all that the filter takes from measure/. They are fitted on its even rows.
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from benchmarks.data import c2tu, c2tu_lexicon, everyday
from pipeline.filtering.blend import Terms, applies_to, terms
from pipeline.filtering.cascade import CascadeJudge
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

COLD_ROWS = 400  # nearly all of its rows are cloaked, so more would only teach a higher base rate
EVERYDAY_WEIGHT = 0.3
LOWEST_GATE = -5  # below it, candidates are dropped whatever the weights


def _fitted(rows: list[tuple[Terms, bool, float]], width: int) -> Terms:
    values, truths, weights = map(np.array, zip(*rows, strict=True))
    model = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    return Terms(*model.fit(values[:, :width], truths, weights).coef_[0].round(2).tolist())


def main(data: Annotated[Path, typer.Option()]) -> None:
    harmless = everyday(data)[::2]
    sets = [
        ("ToxicloakCN", *(c2tu(data, "ToxicloakCN", part)[::2] for part in ("key", "base")), 1.0),
        ("COLD", *(c2tu(data, "COLD", part)[::2][:COLD_ROWS] for part in ("key", "base")), 1.0),
        ("ToxicloakCN", harmless, harmless, EVERYDAY_WEIGHT),
    ]
    judge = Stages(PipelineSettings()).filter.judge
    assert isinstance(judge, CascadeJudge)
    every, asked = [], []
    for name, cloaked, originals, weight in sets:
        match = Stages(PipelineSettings(lexicon=[c2tu_lexicon(data, name)])).match
        matched = match([Comment("", text) for text in cloaked])
        drafts = judge.weigh([(each.comment.text, each.candidates) for each in matched])
        for draft, original in zip(drafts, originals, strict=True):
            for case in draft.cases if len(original) == len(draft.text) else ():
                start, end, word = case.candidate[:3]
                row = terms(case), original[start:end] == word, weight
                if applies_to(case.candidate) and case.gate > LOWEST_GATE:
                    every.append(row)
                    if case.model_gain is not None:
                        asked.append(row)
    print("WITHOUT_MODEL =", _fitted(every, Terms._fields.index("character_gain")))
    print("WITH_MODEL =", _fitted(asked, len(Terms._fields)))


if __name__ == "__main__":
    typer.run(main)
