"""Fitting the weights that `Hostility` sums."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from pipeline.filtering.hostility import BUCKETS, buckets
from pipeline.text.folding import fold

LONGEST = 80  # characters of a text


def ngram_counts(texts: Sequence[str]) -> csr_array:
    """One row a text, scaled as `Hostility` scales its sum."""
    clipped = [fold(text[:LONGEST]) + "\n" for text in texts]
    lengths = np.array([2 * len(text) for text in clipped])
    values = np.repeat((lengths / 2) ** -0.5, lengths)
    columns = buckets("".join(clipped)).T.ravel()
    return csr_array((values, columns, [0, *lengths.cumsum()]), (len(texts), BUCKETS), np.float32)


def fit_hostility(counts: csr_array, targets: np.ndarray) -> np.ndarray:
    return Ridge(alpha=4, solver="sparse_cg", tol=3e-3).fit(counts, targets).coef_.astype(np.float16)
