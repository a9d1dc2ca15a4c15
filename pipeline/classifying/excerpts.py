"""The worst parts of a window that reads as harmless, since a friendly sentence drowns an abusive one.

Scoring every sentence would double the work. The n-gram model is a sum over tokens, so it rates every
part at once, and the networks read only a part that it suspects.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import regex

from lexicons.lexicon import NEUTRAL
from pipeline.classifying.assessment import Assessment
from pipeline.classifying.ngrams import GramBatch, NgramTable
from pipeline.classifying.passages import KINDS, Passage

SHORTEST = 2  # tokens
LEAST_LEFT_OUT = 4  # tokens; fewer drown nothing, and may well be what makes the rest harmless
LEAST_CUT_OFF = 6  # likewise where no punctuation marks the cut
MOST_TOKENS = 160  # in all the excerpts of a window, so that they cost no more than a full one
SUSPECT = -1.0  # the n-gram model's log odds
WORTH_ENCODING = 0.5  # compact toxicity; a part must score far more than this to count after its discount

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
BORDERLINE = 0.4  # clear abuse scores this as a fragment, so the default policy reviews from here at most
DISCOUNTS = SENTENCES, FRAGMENT, FRAGMENT, FRAGMENT
SENTENCE_RUN, CLAUSE_RUN, BEGINNING_OR_END, LEAD_UP = range(len(DISCOUNTS))


def _edges(pattern: regex.Pattern[str], batch: GramBatch, row: int) -> list[int]:
    """The numbers of the tokens that follow a match, with the first and one past the last."""
    after = {batch.token_at(row, end.end()) for end in pattern.finditer(batch.passages[row].text)}
    return sorted(after.union(batch.bounds[row : row + 2]))


def _parts(batch: GramBatch, rows: Sequence[int]) -> np.ndarray:
    """The first token, the one past the last, and the kind of each part, as three rows."""
    listed: list[int] = []
    for row in rows:
        for pattern, kind in (_SENTENCE_END, SENTENCE_RUN), (_CLAUSE_END, CLAUSE_RUN):
            for first, stop in combinations(_edges(pattern, batch, row), 2):
                listed += first, stop, kind
        for mark in batch.passages[row].marks:
            if KINDS[mark.kind] != NEUTRAL:
                listed += batch.bounds[row], batch.token_at(row, mark.end), LEAD_UP
    is_asked = np.zeros(len(batch.passages), bool)
    is_asked[rows] = True
    cuts = is_asked[batch.rows].nonzero()[0]
    beginnings, ends = np.full((2, 3, len(cuts)), BEGINNING_OR_END)
    beginnings[0], beginnings[1] = cuts - batch.places[cuts], cuts
    ends[0], ends[1] = cuts, beginnings[0] + batch.lengths[batch.rows[cuts]]
    return np.concatenate([np.array(listed).reshape(-1, 3).T, beginnings, ends], 1)


def excerpts_of(
    batch: GramBatch, rows: Sequence[int], ngrams: NgramTable
) -> Iterator[tuple[int, Passage, Discount]]:
    """Of each row, the most suspect run of sentences, run of clauses, beginning or end, and lead-up to a
    listed word."""
    rows = [row for row in rows if batch.bounds[row + 1] - batch.bounds[row] >= SHORTEST + LEAST_LEFT_OUT]
    if not rows:
        return
    parts = _parts(batch, rows)
    log_odds = ngrams.toxicity_of_parts(batch, parts[0], parts[1])
    suspects = (log_odds > SUSPECT).nonzero()[0]
    if not len(suspects):
        return
    firsts, stops, kinds = parts = parts[:, suspects[np.argsort(-log_odds[suspects], kind="stable")]]
    owners, sizes = batch.rows[firsts], stops - firsts
    longest = batch.lengths[owners] - np.where(kinds == BEGINNING_OR_END, LEAST_CUT_OFF, LEAST_LEFT_OUT)
    fits = ((sizes >= SHORTEST) & (sizes <= longest)).nonzero()[0]
    best = fits[np.unique((owners * len(DISCOUNTS) + kinds)[fits], return_index=True)[1]]
    chosen: dict[int, dict[tuple[int, int], Discount]] = defaultdict(dict)
    for row, (first, stop, kind) in zip(owners[best].tolist(), parts[:, best].T.tolist(), strict=True):
        chosen[row].setdefault((first, stop), DISCOUNTS[kind])
    for row, discounts in chosen.items():
        room = MOST_TOKENS
        for (first, stop), discount in discounts.items():
            if stop - first <= room:
                room -= stop - first
                yield row, batch.passages[row].cut(batch.starts[first], batch.ends[stop - 1]), discount
