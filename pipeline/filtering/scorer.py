"""What the filter asks of a language model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Swap(NamedTuple):
    """The question whether `word` fits between `before` and `after` better than `surface` does."""

    before: str
    surface: str
    word: str
    after: str


class Scorer(Protocol):
    version: str

    @property
    def tokens_read(self) -> int: ...

    def prob_diff(self, swaps: Sequence[Swap]) -> list[float]:
        """Equation 1, log P(surface) - log P(word), of each swap. Below zero, the word fits better.

        A value at or above zero may be only a lower bound, since such a swap is never made.
        """

    def quick_prob_diff(self, swaps: Sequence[Swap]) -> list[float]:
        """A cheap stand-in for `prob_diff`, of the same sign and about the same scale."""


def within(swap: Swap, room: int) -> Swap:
    """The swap with its context cut evenly, if it is longer than `room` characters."""
    room = max(0, room - max(len(swap.surface), len(swap.word)))
    left = min(len(swap.before), max(room // 2, room - len(swap.after)))
    return swap._replace(before=swap.before[len(swap.before) - left :], after=swap.after[: room - left])
