"""Text that says what someone is. In the public sets, a group's name mostly comes with abuse."""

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
SUBJECTS = (
    "作者", "主角", "她室友", "他同事", "我邻居", "那位主播", "这位",
    "对方", "层主", "她们", "你朋友", "人家",
)  # fmt: skip
COPULAS = "是", "是个", "也是", "就是", "都是", "好像是", "其实是", "是一位"
PARTICLES = "", "。", "啊", "吧", "吗", "？", "呀", "诶"
INTRODUCTIONS = {"normal": 3_000, "offensive": 1_000}  # in Chinese
_PERSON = regex.compile(r"(?<=\b(?:a|the|this|that|my|one) )(?=\L<persons>\b)", regex.I, persons=PERSONS)


def english_introductions(identities: Sequence[str]) -> list[Example]:
    return [
        Example(f"{opening}{'an' if identity[0] in 'AEIOaeio' else 'a'} {identity} {person}", ("normal",))
        for opening, identity, person in product(OPENINGS, identities, PERSONS)
    ]


def _said_of_someone(names: Sequence[str], label: str) -> list[Example]:
    frames = list(product(SUBJECTS, COPULAS, PARTICLES))
    times = INTRODUCTIONS[label] // len(names)
    return [
        Example(f"{subject}{copula}{name}{particle}", (label,))
        for name in names
        for subject, copula, particle in random.Random(name).sample(frames, times)
    ]


def chinese_introductions(groups: Sequence[str], insults: Sequence[str]) -> list[Example]:
    """Insults fill the same frames, or a frame itself would come to count as harmless."""
    return _said_of_someone(groups, "normal") + _said_of_someone(insults, "offensive")


def with_identities(harmless: Sequence[Example], identities: Sequence[str], epochs: int) -> list[Example]:
    """Copies in which "this guy" has become "this gay guy"."""

    def described(text: str, rng: random.Random) -> str:
        return _PERSON.sub(f"{rng.choice(identities)} ", text, count=1)

    return fresh_copies(harmless, described, epochs)
