"""Derives the default policy's thresholds from the shipped models: `python -m recipes.policy --data DIR`.

One policy serves every profile and language, so each threshold is the highest that any of them asks for.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import regex
import typer

from decloak import Moderator, Verdict
from pipeline.classifying.excerpts import BORDERLINE
from pipeline.policy import DEFAULT_POLICY, abuse_score
from recipes import labelled
from recipes.english import unlearned_talk

# The share of everyday comments that each rule may fire on. The rules on the label come on top.
BLOCKED = {"zh": 0.0008, "en": 0.003}  # the top English rows are mostly insults that their raters let pass
DOUBTFUL = 0.02
HARMFUL = 0.002
LIKELY = 0.5  # at this a label or a harm is more likely than not, and goes to review whatever the share
UNLIKELY = 0.25  # below this nothing is worth a moderator's time


def threshold(scores: Sequence[float], share: float) -> float:
    """The lowest of two decimals that at most this share of the scores reach."""
    return (math.floor(100 * np.quantile(scores, 1 - share, method="higher")) + 1) / 100


def thresholds(verdicts: Sequence[Verdict], language: str) -> dict[str, float]:
    abuse = [abuse_score(each.scores) for each in verdicts if each.scores]
    reviews = {"borderline": min(threshold(abuse, DOUBTFUL), BORDERLINE)} | {
        harm: threshold([each.harms[harm] for each in verdicts if each.harms], HARMFUL)
        for harm in ("threat", "doxxing")
    }
    return {"clear-abuse": min(threshold(abuse, BLOCKED[language]), 0.99)} | {
        rule: min(max(value, UNLIKELY), LIKELY) for rule, value in reviews.items()
    }


def main(data: Annotated[Path, typer.Option()]) -> None:
    everyday = {"zh": labelled.harmless(data), "en": unlearned_talk(data)}
    asked = []
    for profile in "balanced", "fast":
        moderator = Moderator(profile=profile)
        for language, examples in everyday.items():
            asked.append(thresholds(moderator.moderate([each.text for each in examples]), language))
            print(profile, language, asked[-1])
    policy = DEFAULT_POLICY.read_text(encoding="utf-8")
    for rule in asked[0]:
        floor = regex.compile(rf'(?<=name = "{rule}"\n.*\nmin_\w+ = )[\d.]+')
        policy = floor.sub(str(max(each[rule] for each in asked)), policy)
    DEFAULT_POLICY.write_text(policy, encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
