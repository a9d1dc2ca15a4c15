"""Fit the numbers in pipeline/filtering/blend.py: `python -m recipes.gate.blend --data DIR`.

They are fitted on the even rows of the sets in measure/.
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
EVERYDAY_WEIGHT = 0.1
REAL_WEIGHT = 1.35  # the originals hold disguises too, so some candidates that count as false are real
LOWEST_GATE = -5  # below it, candidates are dropped whatever the weights


def _fitted(rows: list[tuple[Terms, bool, bool]], width: int) -> Terms:
    values, truths, is_everyday = map(np.array, zip(*rows, strict=True))
    weights = np.where(is_everyday, EVERYDAY_WEIGHT, np.where(truths, REAL_WEIGHT, 1))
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
            for scored in candidate_set.scored if len(original) == len(candidate_set.text) else ():
                start, end, word = scored.candidate[:3]
                row = terms(scored), original[start:end] == word, is_everyday
                if applies_to(scored.candidate) and scored.gate > LOWEST_GATE:
                    every.append(row)
                    if scored.model_gain is not None:
                        asked.append(row)
    print("WITHOUT_MODEL =", _fitted(every, Terms._fields.index("character_gain")))
    print("WITH_MODEL =", _fitted(asked, len(Terms._fields)))


if __name__ == "__main__":
    typer.run(main)
