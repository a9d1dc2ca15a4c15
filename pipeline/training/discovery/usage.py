"""The second pass: exact counts for a few thousand surfaces, and a sample of the comments that use each."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from zlib import crc32

from pipeline.training.discovery.tokens import is_whole
from pipeline.training.discovery.traffic import Observation, Traffic

SAMPLED = 16
SETTING = 16  # characters on each side


class Use(NamedTuple):
    comment: Observation
    start: int
    end: int

    @property
    def setting(self) -> str:
        """The same for two copies of a pasted passage."""
        return self.comment.folded[max(self.start - SETTING, 0) : self.end + SETTING]

    @property
    def restored_as(self) -> str | None:
        """The word that the filter put in its place."""
        place = (self.start, self.end)
        return next((word for start, end, word in self.comment.spans if (start, end) == place), None)

    @property
    def is_found_already(self) -> bool:
        """Whether it is only part of something that was found already, or that and a little more."""
        overlaps = (
            min(end, self.end) - max(start, self.start)
            for start, end, _ in self.comment.spans
            if (start, end) != (self.start, self.end) and end - start > 1
        )
        return any(2 * overlap >= self.end - self.start or overlap > 1 for overlap in overlaps)


@dataclass(slots=True)
class Usage:
    comments: int = 0
    allowed: int = 0
    missed: int = 0
    later: int = 0  # comments in the later half of the traffic
    sample: dict[int, tuple[int, int]] = field(
        default_factory=dict
    )  # by hash: a comment's offset, and a start
    _cutoff: int = 1 << 32

    def offer(self, key: int, offset: int, start: int) -> None:
        """Keeping the lowest hashes gives a fair sample in which a pasted comment stands once."""
        if key < self._cutoff:
            self.sample.setdefault(key, (offset, start))
            if len(self.sample) > SAMPLED:
                self._cutoff = max(self.sample)
                del self.sample[self._cutoff]

    def uses(self, surface: str, traffic: Traffic) -> list[Use]:
        places = (self.sample[key] for key in sorted(self.sample))
        return [Use(traffic.at(offset), start, start + len(surface)) for offset, start in places]


class SurfaceFinder:
    def __init__(self, surfaces: Collection[str]) -> None:
        self._surfaces = surfaces
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for surface in surfaces:
            self._lengths[surface[:2]].add(len(surface))

    def first_places(self, text: str) -> Iterator[tuple[str, int]]:
        seen = set()
        for start in range(len(text) - 1):
            for length in self._lengths.get(text[start : start + 2], ()):
                surface = text[start : start + length]
                is_new = surface in self._surfaces and surface not in seen
                if is_new and is_whole(text, start, start + len(surface)):
                    seen.add(surface)
                    yield surface, start


def measure_usage(surfaces: Collection[str], traffic: Traffic, midpoint: int | None) -> dict[str, Usage]:
    """The later half begins at the time `midpoint`, or else halfway through."""
    usage = {surface: Usage() for surface in surfaces}
    finder = SurfaceFinder(usage)
    for number, (offset, comment) in enumerate(traffic):
        key = crc32(comment.folded.encode())
        if midpoint is None or comment.timestamp is None:
            is_later = 2 * number >= traffic.comments
        else:
            is_later = comment.timestamp >= midpoint
        for surface, start in finder.first_places(comment.folded):
            used = usage[surface]
            used.comments += 1
            used.allowed += comment.allowed
            used.missed += comment.missed
            used.later += is_later
            used.offer(key, offset, start)
    return usage
