"""The worst parts of a window that reads as harmless, since a friendly sentence drowns an abusive one.

Scoring every sentence would double the work. The n-gram model is a sum over tokens, so it rates every
part at once, and the networks read only a part that it suspects.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from lexicons.lexicon import NEUTRAL
from pipeline.classifying.assessment import Assessment
from pipeline.classifying.ngrams import Ngrams
from pipeline.classifying.passages import KINDS, Passage
from pipeline.classifying.tokens import tokenise

SHORTEST = 2  # tokens
LEAST_LEFT_OUT = 4  # tokens; fewer drown nothing, and may well be what makes the rest harmless
LEAST_CUT_OFF = 6  # likewise where no punctuation marks the cut
MOST_TOKENS = 160  # in all the excerpts of a window, so that they cost no more than a full one
SUSPECT = -1.0  # the n-gram model's log odds

_SENTENCE_END = regex.compile(r"[。.!?…\n]++")
_CLAUSE_END = regex.compile(r"[。.!?…\n,;:~]++|\s(?=\p{Han})")


class Discount(NamedTuple):
    """Out of context a part can mislead, so it counts for less than a comment, and never blocks one."""

    weight: float
    ceiling: float

    def applied(self, assessment: Assessment) -> Assessment:
        normal, offensive, hate = assessment.scores
        scale = min(self.weight, self.ceiling / max(1 - normal, 1e-9))
        harms = assessment.harms and tuple(harm * scale for harm in assessment.harms)
        return Assessment(
            (1 - (1 - normal) * scale, offensive * scale, hate * scale), assessment.domain, harms
        )


SENTENCES = Discount(0.6, 0.6)  # clear abuse in whole sentences sets the label
FRAGMENT = Discount(0.53, 0.49)  # and in any other part it makes the comment borderline


def _edges(pattern: regex.Pattern[str], text: str, starts: np.ndarray) -> np.ndarray:
    """The numbers of the tokens that follow a match, with the first and one past the last."""
    return np.unique(np.searchsorted(starts, [0, *(end.end() for end in pattern.finditer(text)), len(text)]))


def _pairs(edges: np.ndarray) -> np.ndarray:
    return np.stack([edges.repeat(len(edges)), np.tile(edges, len(edges))])


def excerpts_of(window: Passage, ngrams: Ngrams) -> Iterator[tuple[Passage, Discount]]:
    """The most suspect run of sentences, run of clauses, beginning or end, and lead-up to a listed word."""
    tokens = tokenise(window.text)
    count = len(tokens.forms)
    if count < SHORTEST + LEAST_LEFT_OUT:
        return
    starts, ends = tokens.offsets.T
    cuts = np.arange(max(count - LEAST_CUT_OFF, 0) + 1)  # the lengths of a beginning or an end
    after_words = starts.searchsorted(
        [0, *(mark.end for mark in window.marks if KINDS[mark.kind] != NEUTRAL)]
    )
    kinds = (
        (_pairs(_edges(_SENTENCE_END, window.text, starts)), SENTENCES),
        (_pairs(_edges(_CLAUSE_END, window.text, starts)), FRAGMENT),
        (np.block([[0 * cuts, count - cuts], [cuts, 0 * cuts + count]]), FRAGMENT),
        (np.stack([0 * after_words, after_words]), FRAGMENT),
    )
    firsts, stops = np.hstack([pairs for pairs, _ in kinds])
    log_odds = ngrams.toxicity_of_parts(window, tokens, firsts, stops)
    log_odds[(stops - firsts < SHORTEST) | (stops - firsts > count - LEAST_LEFT_OUT)] = -np.inf
    chosen: dict[tuple[int, int], Discount] = {}
    at = 0
    for pairs, discount in kinds:
        best = at + log_odds[at : at + pairs.shape[1]].argmax()
        if log_odds[best] > SUSPECT:
            chosen.setdefault((firsts[best], stops[best]), discount)
        at += pairs.shape[1]
    room = MOST_TOKENS
    for (first, stop), discount in chosen.items():
        if stop - first <= room:
            room -= stop - first
            yield window.cut(int(starts[first]), int(ends[stop - 1])), discount
