"""Counting the filter's trigram model, with interpolated Kneser-Ney smoothing."""

from collections.abc import Sequence

import numpy as np

from pipeline.text.folding import fold
from pipeline.text.trigrams import CODE_POINTS, EDGE, STEP, code_points, hashed, ngrams

BITS = np.uint64(21)
DISCOUNTS = np.array([0, 0.75, 1.1, 1.4])  # by count


def _codes(texts: Sequence[str]) -> np.ndarray:
    return code_points("".join(EDGE * 2 + fold(text).replace(" ", "") for text in texts) + EDGE * 2)


def _units(probabilities: np.ndarray) -> np.ndarray:
    return np.rint(-np.log(probabilities) / STEP).clip(0, 255).astype(np.uint8)


def _smooth(
    grams: np.ndarray, counts: np.ndarray, lower: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each n-gram's probability, and each context with the mass that it leaves to the order below."""
    contexts, context_of = np.unique(grams >> BITS, return_inverse=True)
    discounts = DISCOUNTS[counts.clip(max=3)]
    totals = np.bincount(context_of, counts)
    left = np.bincount(context_of, discounts) / totals
    return (counts - discounts) / totals[context_of] + left[context_of] * lower, contexts, left


def count_trigrams(texts: Sequence[str], names: np.ndarray) -> dict[str, np.ndarray]:
    """The tables that `Trigrams` reads. `names` are the code points of people's names."""
    codes = _codes(texts)
    trigrams, counts3 = np.unique(ngrams(codes)[2], return_counts=True)
    bigrams, bigram_of, counts2 = np.unique(trigrams % (1 << 42), return_inverse=True, return_counts=True)
    unigrams, unigram_of, counts1 = np.unique(bigrams % (1 << 21), return_inverse=True, return_counts=True)
    p1 = counts1 / counts1.sum()
    p2, _, left1 = _smooth(bigrams, counts2, p1[unigram_of])
    p3, _, left2 = _smooth(trigrams, counts3, p2[bigram_of])
    # The text is read as a ring, so every unigram and bigram is a context too, in the same order.
    keys, rows = np.unique(hashed(np.concatenate([unigrams, bigrams, trigrams])), return_index=True)
    steps = np.diff(keys, prepend=0)
    counts = np.unique(codes, return_counts=True)[1]
    in_names = np.bincount(names, minlength=CODE_POINTS)[unigrams]
    return {
        "key_steps": steps.astype(np.min_scalar_type(steps.max())),
        "costs": _units(np.concatenate([p1, p2, p3]))[rows],
        "backoffs": _units(np.concatenate([left1, left2, np.ones(len(p3))]))[rows],
        "characters": unigrams.astype(np.uint32),
        "log_frequency": np.log(counts / len(codes)).astype(np.float32),
        "name_share": (in_names / (counts + 20)).astype(np.float32),
    }
