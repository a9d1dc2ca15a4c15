"""Model-labelled votes on public training rows; written/README.md says why and on which."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256

from pipeline.classifying.examples import Example
from recipes.authored import NOT_JUDGED, harms_of
from recipes.data import WRITTEN, tab_separated

AGREED_ABUSE_WEIGHT = 2  # our votes halve the abuse in COLD, and this restores its balance


@cache
def _votes() -> dict[str, dict[str, str]]:
    return {row["sha256"]: row for row in tab_separated(WRITTEN / "votes")}


def _vote_on(example: Example) -> dict[str, str] | None:
    return _votes().get(sha256(example.text.encode()).hexdigest()[:12])


def with_our_votes(examples: Iterable[Example]) -> list[Example]:
    """For a set with labels of its own, which count as much as ours."""

    def voted(example: Example) -> Example:
        if not (vote := _vote_on(example)) or vote["label"] == NOT_JUDGED:
            return example
        votes = (vote["label"], *example.votes)
        weight = 1 if "normal" in votes else AGREED_ABUSE_WEIGHT
        return replace(example, votes=votes, weight=weight, harms=harms_of(vote))

    return [voted(example) for example in examples]


def corrected(examples: Iterable[Example]) -> Iterator[Example]:
    """For a set whose labels were only assumed. A row that is left with none is dropped."""
    for example in examples:
        if not (vote := _vote_on(example)):
            if example.votes:
                yield example
        elif vote["label"] != NOT_JUDGED:
            domain = None if vote["label"] == "hate" else example.domain
            yield replace(example, votes=(vote["label"],), domain=domain, harms=harms_of(vote))
