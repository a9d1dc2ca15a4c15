"""Fit the numbers in pipeline/filtering/blend.py: `python -m recipes.gate.blend --data DIR`.

They are all that the filter takes from measure/. They are fitted on its even rows.
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from pipeline.filtering.blend import Terms, applies_to, terms
from pipeline.filtering.cascade import CascadeJudge
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from recipes.data import c2tu, c2tu_lexicon, everyday

COLD_ROWS = 800  # nearly all of its rows are cloaked, so more would only teach a higher base rate
# The gate alone gets no second opinion, so it is calibrated for a stream with less abuse in it.
EVERYDAY_WEIGHT_WITHOUT_MODEL, EVERYDAY_WEIGHT_WITH_MODEL = 0.5, 0.1
LOWEST_GATE = -5  # below it, candidates are dropped whatever the weights


def _fitted(rows: list[tuple[Terms, bool, bool]], width: int, everyday_weight: float) -> Terms:
    values, truths, is_everyday = map(np.array, zip(*rows, strict=True))
    weights = np.where(is_everyday, everyday_weight, 1)
    model = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    return Terms(*model.fit(values[:, :width], truths, weights).coef_[0].round(2).tolist())


def main(data: Annotated[Path, typer.Option()]) -> None:
    harmless = everyday(data)[::2]
    sets = [
        (name, c2tu(data, name, "key")[:rows:2], c2tu(data, name, "base")[:rows:2], False)
        for name, rows in (("ToxicloakCN", None), ("COLD", COLD_ROWS))
    ]
    sets.append(("ToxicloakCN", harmless, harmless, True))
    judge = Stages(PipelineSettings()).filter.judge
    assert isinstance(judge, CascadeJudge)
    every, asked = [], []
    for name, cloaked, originals, is_everyday in sets:
        match = Stages(PipelineSettings(lexicon=[c2tu_lexicon(data, name)])).match
        matched = match([Comment("", text) for text in cloaked])
        candidate_sets = judge.weigh([(each.comment.text, each.candidates) for each in matched])
        for candidate_set, original in zip(candidate_sets, originals, strict=True):
            for case in candidate_set.cases if len(original) == len(candidate_set.text) else ():
                start, end, word = case.candidate[:3]
                row = terms(case), original[start:end] == word, is_everyday
                if applies_to(case.candidate) and case.gate > LOWEST_GATE:
                    every.append(row)
                    if case.model_gain is not None:
                        asked.append(row)
    print(
        "WITHOUT_MODEL =",
        _fitted(every, Terms._fields.index("character_gain"), EVERYDAY_WEIGHT_WITHOUT_MODEL),
    )
    print("WITH_MODEL =", _fitted(asked, len(Terms._fields), EVERYDAY_WEIGHT_WITH_MODEL))


if __name__ == "__main__":
    typer.run(main)
