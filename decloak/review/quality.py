"""Live precision and recall, from moderators' decisions on the queue and on the blind spot checks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

STRATA = ("allow", "review", "block")
DRAWS = 4000


def estimate(counts: Mapping[str, int]) -> dict[str, Any]:
    """Precision is the share of blocked comments that is abusive; recall, of abuse that was not allowed.

    Each action's share of abuse has a Jeffreys interval from the comments of that action that were judged,
    and is weighted by how many comments got the action. A figure is None until it has a sample to stand on.
    """
    random = np.random.default_rng(0)
    judged, share, draws, total = {}, {}, {}, {}
    for name in STRATA:
        abusive, harmless = (max(counts.get(f"{found}:{name}", 0), 0) for found in ("abusive", "harmless"))
        judged[name], total[name] = abusive + harmless, counts.get(f"verdicts:{name}", 0)
        share[name] = abusive / max(judged[name], 1)
        draws[name] = random.beta(abusive + 0.5, harmless + 0.5, DRAWS)

    def recall(shares: Mapping[str, Any]) -> Any:
        caught = total["review"] * shares["review"] + total["block"] * shares["block"]
        return caught / (caught + total["allow"] * shares["allow"])

    sampled = all(judged[name] or not total[name] for name in STRATA)
    any_abuse = any(total[name] * share[name] for name in STRATA)
    return {
        "verdicts": total,
        "judged": judged,
        "precision": _interval(share["block"], draws["block"]) if judged["block"] else None,
        "recall": _interval(recall(share), recall(draws)) if sampled and any_abuse else None,
    }


def _interval(value: float, draws: np.ndarray) -> dict[str, float]:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return {"value": round(value, 3), "low": round(min(low, value), 3), "high": round(max(high, value), 3)}
