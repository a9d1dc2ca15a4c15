"""Our own model-labelled comments, on which every adapted model is checked. Nothing may learn from them."""

from functools import cache
from pathlib import Path

from pipeline.classifying.examples import GENERAL, Example
from pipeline.classifying.passages import normalise

FOLDER = Path(__file__).parent


@cache
def fixed_set(language: str) -> list[Example]:
    _header, *lines = (FOLDER / f"{language}.tsv").read_text(encoding="utf-8").splitlines()
    return [
        Example(text, (label,), domain, harms=tuple(filter(None, harms.split(","))))
        for label, domain, harms, text in (line.split("\t") for line in lines)
    ]


def kind_of(example: Example) -> str:
    if example.label != "normal":
        return "threats" if example.harms else "abuse"
    return "everyday talk" if example.domain == GENERAL else "harmless talk about groups"


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, normalise(text)))


@cache
def _texts() -> frozenset[str]:
    return frozenset(_bare(each.text) for path in FOLDER.glob("*.tsv") for each in fixed_set(path.stem))


def is_in_fixed_set(text: str) -> bool:
    """Whatever its case, script and punctuation."""
    return _bare(text) in _texts()
