"""Results as Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain


def markdown_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for cells in chain([header, ["---"] * len(header)], rows):
        yield f"| {' | '.join(map(str, cells))} |"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for line in markdown_lines(header, rows):
        print(line, flush=True)
    print(flush=True)
