"""What the classifier makes of a passage, and of several passages from one comment."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.records import LABELS, Label

DECIMALS = 4


class Assessment(NamedTuple):
    scores: tuple[float, ...]  # in the order of LABELS
    domain: str
    harms: tuple[float, ...] | None = None  # in the order of HARMS; none exceeds the toxicity

    @property
    def label(self) -> Label:
        normal, offensive, hate = self.scores
        if normal >= 0.5 and max(self.harms or [0]) < 0.5:
            return "normal"
        return "hate" if hate > offensive else "offensive"


def _rounded(scores: Sequence[float]) -> tuple[float, ...]:
    return tuple([round(score, DECIMALS) for score in scores])


def worst(assessments: Sequence[Assessment]) -> Assessment:
    """The gravest label, and the highest toxicity, hate and harms, so that adding text softens nothing."""
    if len(assessments) == 1:
        ((scores, domain, only_harms),) = assessments
        return Assessment(_rounded(scores), domain, _rounded(only_harms or ()) or None)
    gravest = max(assessments, key=lambda each: (LABELS.index(each.label), -each.scores[0]))
    toxicity = 1 - min(each.scores[0] for each in assessments)
    hate_share = gravest.scores[2] / max(sum(gravest.scores[1:]), 1e-12)
    hate = max(toxicity * hate_share, *(each.scores[2] for each in assessments))
    known = [each.harms for each in assessments if each.harms]
    harms = _rounded([max(scores) for scores in zip(*known, strict=True)]) or None
    return Assessment(_rounded([1 - toxicity, max(toxicity - hate, 0), hate]), gravest.domain, harms)
