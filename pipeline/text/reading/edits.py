"""A text under edit, in which each character remembers where it was written."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import regex

from pipeline.text.folding import fold

BARRIER = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands for a link or a name, which no word may cross


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str
    trick: str | None = None  # the kind of disguise that it undoes


class EditedText:
    def __init__(self, written: str) -> None:
        self.text = written
        self.starts: list[int] | None = None  # none until the first edit
        self.ends: list[int] = []
        self.tricks: dict[int, str] = {}  # by offset in the written text
        self._folded: str | None = None

    @property
    def folded(self) -> str:
        if self._folded is None:
            self._folded = fold(self.text)
        return self._folded

    def _sources(self) -> tuple[list[int], list[int]]:
        if self.starts is None:
            self.starts, self.ends = list(range(len(self.text))), list(range(1, len(self.text) + 1))
        return self.starts, self.ends

    def source(self, start: int, end: int) -> tuple[int, int]:
        starts, ends = self._sources()
        return min(starts[start:end]), max(ends[start:end])

    def apply(self, edits: Iterable[Edit]) -> None:
        """The edits are in order and do not overlap. None inserts at the very start."""
        edits = list(edits)
        if not edits:
            return
        old_starts, old_ends = self._sources()
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        at = 0
        for start, end, replacement, trick in edits:
            pieces += self.text[at:start], replacement
            one_for_one = len(replacement) == end - start
            starts += old_starts[at : end if one_for_one else start]
            ends += old_ends[at : end if one_for_one else start]
            if replacement and not one_for_one:
                first, last = self.source(start, end) if start < end else (old_ends[start - 1],) * 2
                starts += [first] * len(replacement)
                ends += [last] * len(replacement)
            if trick:
                self.tricks.update(dict.fromkeys(old_starts[start:end], trick))
            at = end
        self.text, self._folded = "".join(pieces) + self.text[at:], None
        self.starts, self.ends = starts + old_starts[at:], ends + old_ends[at:]

    def replace(
        self, pattern: regex.Pattern[str], read: Callable[[regex.Match[str]], str], trick: str | None
    ) -> None:
        """Like `pattern.sub`."""
        if pattern.search(self.text):
            readings = ((match, read(match)) for match in pattern.finditer(self.text))
            self.apply(Edit(*match.span(), new, trick) for match, new in readings if new != match.group())

    def reverse(self, stretches: Iterable[tuple[int, int]]) -> None:
        order = list(range(len(self.text)))
        for start, end in stretches:
            self.tricks.update(dict.fromkeys(self._sources()[0][start:end], "swap"))
            order[start:end] = reversed(order[start:end])
        self._reorder(order)

    def move_to_end(self, stretches: Iterable[tuple[int, int]]) -> None:
        moved = [at for stretch in stretches for at in range(*stretch)]
        self._reorder([*sorted(set(range(len(self.text))).difference(moved)), *moved])

    def _reorder(self, order: list[int]) -> None:
        starts, ends = self._sources()
        self.starts, self.ends = [starts[at] for at in order], [ends[at] for at in order]
        self.text, self._folded = "".join(self.text[at] for at in order), None
