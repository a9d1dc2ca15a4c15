"""Harmless English that says what someone is. In the public sets, "black woman" mostly comes with abuse."""

import random
from collections.abc import Sequence
from itertools import product

import regex

from pipeline.classifying.examples import Example
from recipes.mixing import fresh_copies

PERSONS = "woman", "man", "person", "girl", "guy", "lady", "kid", "friend", "student", "parent"
OPENINGS = (
    "", "The author is ", "he grew up as ", "she was born ", "I met ", "Our neighbour is ", "speaking as ",
    "the lead is played by ", "She says that she is also ", "i'm just ", "He is married to ",
)  # fmt: skip
_PERSON = regex.compile(r"(?<=\b(?:a|the|this|that|my|one) )(?=\L<persons>\b)", regex.I, persons=PERSONS)


def introductions(identities: Sequence[str]) -> list[Example]:
    return [
        Example(f"{opening}{'an' if identity[0] in 'AEIOaeio' else 'a'} {identity} {person}", ("normal",))
        for opening, identity, person in product(OPENINGS, identities, PERSONS)
    ]


def with_identities(harmless: Sequence[Example], identities: Sequence[str], epochs: int) -> list[Example]:
    """Copies in which "this guy" has become "this gay guy"."""

    def described(text: str, rng: random.Random) -> str:
        return _PERSON.sub(f"{rng.choice(identities)} ", text, count=1)

    return fresh_copies(harmless, described, epochs)
