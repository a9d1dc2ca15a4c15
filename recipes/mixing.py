"""Drawing, copying and joining examples. A draw depends on its text alone, so other edits leave it be."""

import random
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pipeline.classifying.examples import Example


def drawn(examples: Iterable[Example], count: int, salt: str = "") -> list[Example]:
    distinct = {example.text: example for example in examples if example.text.strip()}
    order = sorted(distinct, key=lambda text: zlib.crc32(f"{text}{salt}{text}".encode()))
    return [distinct[text] for text in order[:count]]


def weighed(examples: Iterable[Example], weight: float) -> list[Example]:
    return [replace(example, weight=example.weight * weight) for example in examples]


def compact_only(examples: Iterable[Example]) -> list[Example]:
    return [replace(example, compact_only=True) for example in examples]


def in_epoch(examples: Iterable[Example], epoch: int) -> list[Example]:
    return [replace(example, epoch=epoch) for example in examples]


def is_kind_to_a_group(example: Example) -> bool:
    return example.label == "normal" and example.domain != "general"


def favouring_kindness(examples: Iterable[Example]) -> list[Example]:
    """Harmless talk of groups is what the public sets lack most."""
    return [
        replace(each, weight=each.weight * 1.5) if is_kind_to_a_group(each) else each for each in examples
    ]


def copies(
    examples: Iterable[Example], change: Callable[[str, random.Random], str], salt: str = ""
) -> list[Example]:
    """A changed copy of each example that `change` does change."""
    changed = ((each, change(each.text, random.Random(each.text + salt))) for each in examples)
    return [
        replace(each, text=text, copy_of=each.copy_of or each.text)
        for each, text in changed
        if text != each.text
    ]


def fresh_copies(
    examples: Sequence[Example], change: Callable[[str, random.Random], str], epochs: int
) -> list[Example]:
    """Other copies for each epoch."""
    return [copy for epoch in range(epochs) for copy in in_epoch(copies(examples, change, str(epoch)), epoch)]


def run_on(examples: Iterable[Example], others: Sequence[str], joints: str, salt: str) -> list[Example]:
    """Each example run together with a harmless remark, as in a comment that rambles."""

    def join(text: str, rng: random.Random) -> str:
        return rng.choice(["", *joints]).join(rng.sample([text, rng.choice(others)], 2))

    return copies(examples, join, salt)


def padded(examples: Iterable[Example], padding: Sequence[str], separator: str, most: int) -> list[Example]:
    """Each example amid harmless sentences, which must not change its label."""

    def pad(text: str, rng: random.Random) -> str:
        sentences = rng.sample(padding, rng.randint(1, most))
        sentences.insert(rng.randint(0, len(sentences)), text)
        return separator.join(sentences)

    return copies(examples, pad)
