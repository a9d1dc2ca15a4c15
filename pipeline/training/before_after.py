"""Scoring a model before and after adapting, on the same rows, and telling a loss from chance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipeline.classifying.examples import Example
from pipeline.training.fixed_set import kind_of

FIXED, HELD_OUT, LEARNED = "fixed set", "held out", "learned"
BEYOND_CHANCE = 1.645  # standard errors; one-sided, at 5%
TOLERANCE = 0.03  # of a kind's rows in the fixed set


@dataclass(frozen=True, slots=True)
class Figure:
    """The share of some comments that is flagged. More is better if they are abusive."""

    rows: str  # where they come from
    kind: str
    abusive: bool | None  # None if they have no labels
    count: int
    before: float
    after: float
    worse: bool = False

    @property
    def gain(self) -> float:
        return (self.after - self.before) * (1 if self.abusive else -1)

    def __str__(self) -> str:
        verb = "catches" if self.abusive else "flags"
        return f"it {verb} {self.after:.1%} of {self.kind} ({self.rows}), against {self.before:.1%} before"


def _is_beyond_chance(losses: np.ndarray) -> bool:
    """McNemar's test on weighted rows. Without the continuity correction, three changed rows would fail."""
    changed = losses[losses != 0]
    if not len(changed):
        return False
    return bool(changed.sum() - abs(changed).min() > BEYOND_CHANCE * np.linalg.norm(changed))


@dataclass(frozen=True)
class Flags:
    """Whether each example was flagged, before and after."""

    examples: Sequence[Example]
    before: Sequence[bool]
    after: Sequence[bool]

    def figure(self, rows: str, kind: str, chosen: Sequence[bool], abusive: bool | None) -> Figure:
        weights = np.array([each.weight for each in self.examples])[np.array(chosen)]
        before, after = (np.array(each, float)[np.array(chosen)] for each in (self.before, self.after))
        losses = weights * (before - after) * (1 if abusive else -1)
        worse = abusive is not None and _is_beyond_chance(losses)
        shares = (round(float(np.average(each, weights=weights)), 4) for each in (before, after))
        return Figure(rows, kind, abusive, len(weights), next(shares), next(shares), worse)

    def by_class(self, rows: str) -> list[Figure]:
        sides = (("abuse", True), ("harmless comments", False))
        return [
            self.figure(rows, kind, chosen, abusive)
            for kind, abusive in sides
            if any(chosen := [(each.label != "normal") == abusive for each in self.examples])
        ]


def on_fixed_set(flags: Flags) -> list[Figure]:
    """No gain on one kind excuses a loss on another."""
    kinds = {kind_of(each): each.label != "normal" for each in flags.examples}
    figures = [
        flags.figure(FIXED, kind, [kind_of(each) == kind for each in flags.examples], abusive)
        for kind, abusive in sorted(kinds.items(), key=lambda each: (not each[1], each[0]))
    ]
    return [replace(each, worse=each.worse and each.gain < -TOLERANCE) for each in figures]


def on_held_out(flags: Flags) -> list[Figure]:
    """A loss on one class is excused if the other gains more, both as a share and in comments."""
    figures = flags.by_class(HELD_OUT)
    rows = zip(flags.examples, flags.before, flags.after, strict=True)
    mended = sum(each.weight * (new - old) * (-1 if each.label == "normal" else 1) for each, old, new in rows)
    excused = mended > 0 and sum(each.gain for each in figures) > 0
    return [replace(each, worse=each.worse and not excused) for each in figures]


def on_learned(flags: Flags) -> list[Figure]:
    """Shows that the rows were taken in. It proves nothing about others, so it is not judged."""
    return [replace(each, worse=False) for each in flags.by_class(LEARNED)]


def on_traffic(flags: Flags) -> list[Figure]:
    everything = [True] * len(flags.examples)
    return [flags.figure(HELD_OUT, "unlabelled comments", everything, None)] if everything else []
