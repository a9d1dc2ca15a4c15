"""Picking the comments that are most worth labelling."""

from collections.abc import Sequence

import numpy as np
from sklearn.preprocessing import normalize

from pipeline.classifying.ngrams import RESERVED
from pipeline.classifying.passages import passage_of
from pipeline.records import Verdict
from pipeline.training.linear import table_of

CANDIDATES = 10  # for each that is asked for
ALIKE = 0.6  # the cosine of two comments' n-grams, from which one label serves for both


def most_worth_labelling(verdicts: Sequence[Verdict], count: int) -> list[int]:
    """The numbers of those that the model is least sure of, best first, without near-copies."""
    doubts = {at: abs(each.scores["normal"] - 0.5) for at, each in enumerate(verdicts) if each.scores}
    passages = {passage_of(verdicts[at].text, verdicts[at].spans): at for at in doubts}
    ranked = sorted(
        (each for each in passages if any(map(str.isalpha, each.text))),
        key=lambda each: doubts[passages[each]],
    )[: count * CANDIDATES]
    if not ranked:
        return []
    grams = normalize(table_of(ranked)[:, RESERVED:])
    by_gram = grams.T.tocsr()
    covered = np.zeros(len(ranked), bool)
    chosen: list[int] = []
    for place, passage in enumerate(ranked):
        if not covered[place] and len(chosen) < count:
            chosen.append(passages[passage])
            covered |= (grams[[place]] @ by_gram).toarray()[0] >= ALIKE
    return chosen
