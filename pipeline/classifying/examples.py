"""A comment to learn from, or to be scored against."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.records import LABELS

TOXIC = "toxic"  # offensive or hate, for data that does not say which
TARGETS = (*LABELS, TOXIC)
GENERAL = "general"  # the domain of what is about no group


@dataclass(frozen=True, slots=True)
class Example:
    """`votes` holds one of TARGETS for each person who judged the text, and none if it is unlabelled."""

    text: str
    votes: tuple[str, ...] = ()
    domain: str | None = None
    weight: float = 1.0
    copy_of: str | None = None  # the text that this was made from, with which it is held out
    compact_only: bool = False  # the encoder's network does not learn from it
    harms: tuple[str, ...] | None = None  # those of HARMS that it does; none if nobody judged that
    epoch: int | None = None  # the only epoch in which it is seen, as a freshly cloaked copy is

    @property
    def label(self) -> str:
        return max(self.votes, key=self.votes.count)

    @property
    def shares(self) -> list[float]:
        return [self.votes.count(target) / max(len(self.votes), 1) for target in TARGETS]


def tally(examples: Sequence[Example]) -> str:
    counts = Counter(example.label if example.votes else "unlabelled" for example in examples)
    kinds = ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items()))
    return f"{len(examples):,} comments ({kinds})"
