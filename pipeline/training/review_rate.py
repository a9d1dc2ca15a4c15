"""A policy that sends a named share of a site's traffic to review."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit

from pipeline.policy import DEFAULT_POLICY, Policy, abuse_score
from pipeline.records import Verdict

RULE = "review-rate"
_BY_SCORE_ALONE = {"name", "action", "label", "min_abuse"}


@dataclass(frozen=True)
class RatedPolicy:
    text: str  # as TOML
    min_abuse: float
    shares: dict[str, float]  # of the traffic, by action


def _reviews_by_score(rule: Mapping[str, Any]) -> bool:
    return rule["action"].lower() == "review" and set(rule) <= _BY_SCORE_ALONE


def _with_threshold(text: str, min_abuse: float) -> tomlkit.TOMLDocument:
    """One rule takes the place of the last that reviews by score alone. Comments stay."""
    document = tomlkit.parse(text)
    rules: Any = document["rule"]
    replaced = [at for at, rule in enumerate(rules) if _reviews_by_score(rule) or rule["name"] == RULE]
    rules.insert(
        replaced[-1] + 1 if replaced else len(rules),
        {"name": RULE, "action": "review", "min_abuse": min_abuse},
    )
    for at in reversed(replaced):
        del rules[at]
    return document


def _shares(
    document: tomlkit.TOMLDocument, verdicts: Sequence[Verdict], weights: Sequence[float]
) -> dict[str, float]:
    policy = Policy.model_validate(
        {key: value for key, value in document.unwrap().items() if key != "schema"}
    )
    actions = np.array(
        [
            policy.decide(
                each, each.label, each.scores, each.domain, each.harms, each.rule == "quoted-abuse"
            )[0]
            for each in verdicts
        ]
    )
    return {
        action: round(float(np.average(actions == action, weights=weights)), 4)
        for action in policy.mild_to_harsh
    }


def policy_for(
    rate: float, verdicts: Sequence[Verdict], weights: Sequence[float], start: Path | None = None
) -> RatedPolicy:
    """The policy at `start`, which must be valid, with the lowest threshold that reviews at most `rate`."""
    text = (start or DEFAULT_POLICY).read_text(encoding="utf-8-sig")
    scores = sorted({1.0, *(min(abuse_score(each.scores), 1.0) for each in verdicts if each.scores)} - {0.0})

    def is_within(min_abuse: float) -> bool:
        return _shares(_with_threshold(text, min_abuse), verdicts, weights)["review"] <= rate

    min_abuse = scores[min(bisect_left(scores, True, key=is_within), len(scores) - 1)]
    document = _with_threshold(text, min_abuse)
    return RatedPolicy(document.as_string(), min_abuse, _shares(document, verdicts, weights))
