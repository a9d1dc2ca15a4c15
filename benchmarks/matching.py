"""Matching speed by lexicon size, on one core: `python -m benchmarks.matching --data DIR`."""

import random
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.results import publish
from benchmarks.timing import cpu_seconds
from lexicons.lexicon import Entry, Lexicon
from lexicons.loader import load_lexicon
from pipeline.matching.matcher import Matcher
from pipeline.text import cloaks
from pipeline.text.language import EVERYDAY_HAN
from recipes.data import c2tu, c2tu_lexicon

LARGE = 20_000


def _padded(lexicon: Lexicon) -> Lexicon:
    """With invented words of three to five characters, which fill the index but add few candidates."""
    rng = random.Random(0)
    words = (
        "".join(rng.choices(EVERYDAY_HAN, k=rng.randint(3, 5))) for _ in range(LARGE - len(lexicon.entries))
    )
    return Lexicon((*lexicon.entries, *map(Entry, words)), (), "")


def _measure(matcher: Matcher, texts: list[str]) -> tuple[str, str]:
    def count() -> int:
        return sum(len(matcher.candidates(text)[0]) for text in texts)

    seconds, candidates = min(cpu_seconds(count) for _ in range(5))
    return f"{len(texts) / seconds:,.0f}", f"{candidates / len(texts):.1f}"


def main(data: Annotated[Path, typer.Option()]) -> None:
    texts = list(dict.fromkeys(c2tu(data, "ToxicloakCN", "key")))
    small = load_lexicon([c2tu_lexicon(data, "ToxicloakCN")])
    lexicons = {
        "the paper's": small,
        "the paper's, padded": _padded(small),
        "bundled": load_lexicon(["bundled"]),
    }
    publish(
        "matching",
        ["cloaks", "lexicon", "words", "comments/s", "candidates a comment"],
        (
            (kinds, name, f"{len(lexicon.entries):,}", *_measure(Matcher(lexicon, known), texts))
            for kinds, known in (("homophones", cloaks.PAPER), ("all", cloaks.EVERY))
            for name, lexicon in lexicons.items()
        ),
    )


if __name__ == "__main__":
    typer.run(main)
