"""Fitting the weights that `Hostility` sums."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from pipeline.filtering.hostility import BUCKETS, buckets
from pipeline.text.folding import fold


def fit_hostility(texts: Sequence[str], targets: Sequence[float]) -> np.ndarray:
    columns = [buckets(fold(text[:80])).ravel() for text in texts]
    lengths = np.array([len(each) for each in columns])
    values = np.repeat((lengths / 2).clip(min=1) ** -0.5, lengths)
    counts = csr_array((values, np.concatenate(columns), [0, *lengths.cumsum()]), (len(texts), BUCKETS))
    return Ridge(alpha=4, solver="sparse_cg", tol=1e-3).fit(counts, targets).coef_.astype(np.float16)
