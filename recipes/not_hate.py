"""Rows that a set calls "not hate". Many are abuse of one person, and would be learned as harmless."""

from collections.abc import Sequence
from dataclasses import replace

import regex
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from pipeline.classifying.examples import Example

DOUBTED, ABUSIVE = 0.5, 0.9


class NotHateSorter:
    """Sorts them with a word model, fitted on `judged`: sets whose labels cover all abuse."""

    def __init__(self, judged: Sequence[Example], groups: Sequence[str]) -> None:
        self._groups = regex.compile(r"\b\L<names>s?\b", regex.I, names=groups)
        words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, token_pattern=r"\w+|[^\x00-\u2100]")
        self._model = make_pipeline(words, LogisticRegression(C=10, solver="liblinear", random_state=0))
        self._model.fit([each.text for each in judged], [each.label != "normal" for each in judged])

    def sorted(self, examples: Sequence[Example]) -> list[Example]:
        """One that names a group stays harmless, since it is mostly the answer to hate that a model lacks."""
        kept = []
        for each, (_, abuse) in zip(
            examples, self._model.predict_proba([each.text for each in examples]), strict=True
        ):
            if each.label != "normal" or abuse < DOUBTED or self._groups.search(each.text):
                kept.append(each)
            elif abuse >= ABUSIVE:
                kept.append(replace(each, votes=("offensive",), weight=each.weight / 2))
        return kept
