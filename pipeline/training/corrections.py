"""Learning from comments that were picked because the model got them wrong.

They say nothing of the comments that it gets right, so a plain fit learns "flag less" or "flag more".
Here only the phrases that are a correction's own may move, and only as far as it takes.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit

from pipeline.classifying.excerpts import BORDERLINE
from pipeline.classifying.model import Model
from pipeline.classifying.ngrams import BUCKETS, RESERVED
from pipeline.classifying.questions import TOXIC
from pipeline.training.dataset import Dataset
from pipeline.training.linear import table_of
from pipeline.training.residual import Scored, residual

ENOUGH = 0.8  # the chance of the right answer, past which a row is left alone
PENALTY = 0.005
MOSTLY_WRONG = 0.8
DOUBT = 2  # rows taken to be right, so that a few errors prove nothing


def are_corrections(rows: Scored) -> bool:
    """Whether they are of one class, or nearly all that the model flags, or that it passes, are errors."""
    abusive, flagged = rows.truth[:, TOXIC] >= 0.5, rows.toxicity >= BORDERLINE
    return len(set(abusive)) < 2 or any(
        (abusive != flagged)[side].sum() > MOSTLY_WRONG * (side.sum() + DOUBT) for side in (flagged, ~flagged)
    )


def learn_corrections(model: Model, corrections: Dataset, source: Dataset) -> None:
    """Every n-gram of the `source` rows keeps its weight, as do the lexicon's marks and the bias."""
    if not len(corrections):
        return
    # A row that the compact members were sure of reaches the encoder once it is corrected.
    rows = Scored.of(model, corrections, encode_all=True)
    present = expit(rows.answers)
    truth = np.where(rows.truth >= 0.5, np.maximum(present, ENOUGH), np.minimum(present, 1 - ENOUGH))
    rows = replace(rows, truth=np.where(np.isnan(rows.truth), np.nan, truth))
    frozen = np.bincount(table_of(source.passages).indices, minlength=BUCKETS) > 0
    frozen[:RESERVED] = True
    # The member has less say beside the encoder, so the compact blend must be free to overshoot.
    change = residual(model, rows, PENALTY, frozen, at_least=True)
    # Other comments' n-grams fall into these buckets by chance. With a sum of zero, that cancels out.
    free = torch.from_numpy(~frozen)
    change[free] -= change[free].mean(0)
    model.ngrams.weights.add_(change)
