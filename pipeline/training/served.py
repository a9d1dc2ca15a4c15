"""Examples as serving would put them to a model: in plain wording, and in windows."""

from collections.abc import Iterator
from dataclasses import replace

from pipeline.classifying.examples import Example
from pipeline.classifying.passages import Passage
from pipeline.classifying.windows import windows_of
from pipeline.classifying.wording.search import WordingSearch


def _windows(example: Example, passage: Passage, language: str) -> list[Passage]:
    """Every part of a harmless comment is harmless. Of an abusive one, only the likeliest part is known."""
    windows = [each.passage for each in windows_of(passage) if each.language == language] or [passage]
    if not example.votes or example.label == "normal":
        return windows
    return [max(windows, key=lambda each: (sum(mark.severity for mark in each.marks), len(each.text)))]


def as_served(
    example: Example, passage: Passage, language: str, wording: WordingSearch
) -> Iterator[tuple[Example, Passage]]:
    """`fast` makes no guess at the wording, so the compact members learn from both forms."""
    plain = wording.read(passage).passage
    forms = [(example, plain)]
    if plain != passage:
        half = replace(example, weight=example.weight / 2)
        forms = [(half, plain), (replace(half, compact_only=True), passage)]
    for form, read in forms:
        windows = _windows(form, read, language)
        share = replace(form, weight=form.weight / len(windows))
        yield from ((share, window) for window in windows)
