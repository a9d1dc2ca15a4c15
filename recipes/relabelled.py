"""A second, model-labelled vote on COLD's training rows; written/README.md says why and on which."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256

from pipeline.classifying.examples import Example
from recipes.data import WRITTEN, lines

AGREED_ABUSE_WEIGHT = 2  # our votes halve the abuse in the set, and this restores its balance


def with_our_votes(examples: Iterable[Example]) -> list[Example]:
    ours = dict(line.split("\t") for line in lines(WRITTEN / "cold-votes.tsv")[1:])

    def voted(example: Example) -> Example:
        if not (label := ours.get(sha256(example.text.encode()).hexdigest()[:12])):
            return example
        votes = (label, *example.votes)
        return replace(example, votes=votes, weight=1 if "normal" in votes else AGREED_ABUSE_WEIGHT)

    return [voted(example) for example in examples]
