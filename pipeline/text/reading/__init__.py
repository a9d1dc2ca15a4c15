"""The reading step: a comment as its readers see it, with the way back to each written character.

It depends on nothing but the text, so each stage, and training, reads a comment alike.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import regex

from pipeline.records import Candidate
from pipeline.text.folding import fold
from pipeline.text.reading import invisible, letters, markup, masks, spacing
from pipeline.text.reading.edits import BARRIER, EditedText

LONGEST_REMEMBERED = 280  # characters

_LATIN = regex.compile(r"[a-z@$]")
_BARRIER = regex.compile(BARRIER)
# Most Chinese comments, which no step would edit: characters and digits, with none alone between two marks.
_CHARACTER = rf"[[一-鿿0-9]--[{spacing.STROKES}]]"
_MARK = r"""[，。！？、；：…～“”（）《》,.!?"~ ]"""
_PLAIN_CHINESE = regex.compile(
    rf"{_CHARACTER}*+(?:{_MARK}++{_CHARACTER}{{2,}}+)*+{_MARK}*+{_CHARACTER}?", regex.V1
)


@dataclass(frozen=True)
class Reading:
    text: str
    folded: str
    starts: Sequence[int]  # each character's stretch in the written text; empty for an added space
    ends: Sequence[int]
    is_as_written: bool = True
    barriers: Sequence[int] = ()  # where in `text` a link or a name stood
    quoted: Sequence[tuple[int, int]] = ()  # stretches of the written text
    tricks: Mapping[int, str] = field(default_factory=dict)  # disguises undone, by written offset

    def source(self, start: int, end: int) -> tuple[int, int]:
        """The written stretch behind a stretch of `text`."""
        return min(self.starts[start:end]), max(self.ends[start:end])

    @cached_property
    def _in_written_order(self) -> tuple[list[int], list[int]]:
        places = [at for at in range(len(self.text)) if self.starts[at] < self.ends[at]]
        places.sort(key=self.starts.__getitem__)
        return places, [self.starts[at] for at in places]

    def place(self, start: int, end: int) -> tuple[int, int] | None:
        """The stretch of `text` that a written stretch became. None if it is no whole stretch of words."""
        if self.is_as_written:
            return start, end
        places, starts = self._in_written_order
        low, high = bisect_left(starts, start), bisect_left(starts, end)
        if low == high:
            return None
        # What was written between the two ends may have been moved away.
        edges = (
            places[low : bisect_right(starts, starts[low])]
            + places[bisect_left(starts, starts[high - 1]) : high]
        )
        first, last = min(edges), max(edges) + 1
        crosses_barrier = bisect_left(self.barriers, first) < bisect_left(self.barriers, last)
        return None if crosses_barrier or self.source(first, last) != (start, end) else (first, last)

    def is_quoted(self, offset: int) -> bool:
        """Whether a written offset lies in someone else's words."""
        before = bisect_right(self.quoted, offset, key=lambda stretch: stretch[0])
        return before > 0 and offset < self.quoted[before - 1][1]

    def without_added_spaces(self, start: int, end: int) -> str:
        return "".join(self.text[at] for at in range(start, end) if self.starts[at] < self.ends[at])

    def _undone(self, candidate: Candidate) -> tuple[str, ...]:
        """The disguises that reading took off a candidate in `text`."""
        start, end = candidate.start, candidate.end
        written = range(*self.source(start, end))
        kinds = [self.tricks[at] for at in written if at in self.tricks]
        kept = len(self.without_added_spaces(start, end))
        if not kinds and (kept < len(written) or (" " in candidate.word and kept < end - start)):
            return ("noise",)
        return tuple(dict.fromkeys(kinds))

    def as_written(self, candidate: Candidate) -> Candidate | None:
        """A candidate in `text`, moved to the written text and given the tricks that were undone there."""
        if self.is_as_written:
            return candidate
        start, end = self.source(candidate.start, candidate.end)
        if self.place(start, end) != (candidate.start, candidate.end):
            return None
        return candidate._replace(start=start, end=end, tricks=candidate.tricks + self._undone(candidate))

    def as_read(self, candidate: Candidate) -> Candidate | None:
        """The inverse of `as_written`."""
        if not (place := self.place(candidate.start, candidate.end)):
            return None
        moved = candidate._replace(start=place[0], end=place[1])
        return moved._replace(tricks=moved.tricks[: max(len(moved.tricks) - len(self._undone(moved)), 0)])


def _unedited(written: str, folded: str) -> Reading:
    return Reading(written, folded, range(len(written)), range(1, len(written) + 1))


def read_step_by_step(written: str) -> Reading:
    text = EditedText(written)
    markup.render_html(text)
    invisible.undo_overrides(text)
    invisible.drop_invisible(text)
    quoted = markup.set_aside_markup(text)
    spacing.close_up_spread(text)
    if not text.text.isascii():
        letters.read_lookalikes(text)
        letters.read_zhuyin(text)
    if _LATIN.search(text.folded):
        letters.drop_tone_numbers(text)
        masks.read_masks(text)
        spacing.split_run_together(text)
        spacing.part_languages(text)
    if text.starts is None:
        return _unedited(written, text.folded)
    barriers = [each.start() for each in _BARRIER.finditer(text.text)]
    seen, folded = text.text.replace(BARRIER, "\n"), text.folded.replace(BARRIER, "\n")
    return Reading(seen, folded, text.starts, text.ends, False, barriers, sorted(quoted), text.tricks)


def _read(written: str) -> Reading:
    if _PLAIN_CHINESE.fullmatch(written) and not letters.WORD_IN_STROKES.search(written):
        return _unedited(written, fold(written))
    return read_step_by_step(written)


_remembered = lru_cache(1024)(_read)  # stages in one process read each batch in turn


def read(written: str) -> Reading:
    return _remembered(written) if len(written) <= LONGEST_REMEMBERED else _read(written)
