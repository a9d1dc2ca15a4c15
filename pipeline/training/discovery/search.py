"""Discovery from end to end: count, measure the newest surfaces, read each, and rank them."""

import heapq
import math
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_high

import numpy as np

from lexicons.lexicon import Lexicon
from pipeline.text.folding import fold
from pipeline.training.discovery.background import Background
from pipeline.training.discovery.context import Collocations
from pipeline.training.discovery.evidence import Features, PlainReader, PlainReading, surface_features
from pipeline.training.discovery.frequent import FEWEST_COMMENTS, FrequentSurfaces
from pipeline.training.discovery.scoring import explanations, log_odds, shipped_weights
from pipeline.training.discovery.tokens import is_latin, is_wordlike, surfaces_of, words_of
from pipeline.training.discovery.traffic import Observation, Traffic
from pipeline.training.discovery.usage import Usage, Use, measure_usage
from pipeline.training.discovery.vocabulary import PlainWords

LEAST_NOVELTY = math.log(8)
MOST_MEASURED = 6000
TIMES_SAMPLED = 2000
LEAST_ODDS = -6.0
LEAST_READING_SHARE = 0.3  # of all the odds, for a reading to be given
VOLUME = 0.25  # log odds for each e-fold of its comments: a commoner word is more worth the look
MISSED = 2.0  # and of those in which moderators found abuse that the model had missed
RESTORED = -2.0  # log odds for a disguise that the filter already sees through every time


@dataclass(frozen=True, slots=True)
class Suspect:
    """A new surface, with all that is known of it."""

    surface: str
    usage: Usage
    features: Features
    readings: list[PlainReading]


@dataclass(frozen=True, slots=True)
class Finding:
    surface: str
    word: str | None
    cloak: str | None
    score: float  # log odds
    usage: Usage
    uses: list[Use]


class Discovery:
    """Add all the traffic, and then ask what it holds. Close it to delete the temporary file."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.traffic = Traffic()
        self._lexicon = lexicon
        self._frequent = FrequentSurfaces()
        self._collocations = Collocations()
        self._words = 0
        self._times: list[int] = []
        self._random = random.Random(0)

    def add(self, comments: Sequence[Observation]) -> None:
        texts = [(comment.folded, words_of(comment.folded)) for comment in comments]
        self._frequent.add(
            [each for text, words in texts for each in dict.fromkeys(surfaces_of(text, words))]
        )
        self._collocations.add(texts)
        self._words += sum(len(words) for _, words in texts)
        for comment in comments:
            self.traffic.add(comment)
            self._sample_time(comment.timestamp)

    def _sample_time(self, timestamp: int | None) -> None:
        """A reservoir, for the median. A topic's partitions are not read in order of time."""
        if timestamp is None:
            return
        if len(self._times) < TIMES_SAMPLED:
            self._times.append(timestamp)
        elif (at := self._random.randrange(self.traffic.comments)) < TIMES_SAMPLED:
            self._times[at] = timestamp

    def usage_of(self, surfaces: Collection[str]) -> dict[str, Usage]:
        return measure_usage(surfaces, self.traffic, median_high(self._times) if self._times else None)

    def suspects(self) -> Iterator[Suspect]:
        counts = {surface: count for surface, count in self._frequent.counts.items() if is_wordlike(surface)}
        if not counts:
            return
        background, plain = Background(counts), PlainWords(self._lexicon)
        new = (
            (novelty + math.log(counts[surface]), surface)
            for surface, novelty in background.novelties(counts, self._words)
            if novelty >= LEAST_NOVELTY and surface not in plain.known
        )
        usages = self.usage_of([surface for _, surface in heapq.nlargest(MOST_MEASURED, new)])
        exact = {
            surface: used.comments for surface, used in usages.items() if used.comments >= FEWEST_COMMENTS
        }
        reader = PlainReader(plain, self._collocations)
        for surface, novelty in background.novelties(exact, self._words):
            uses = usages[surface].uses(surface, self.traffic)
            if novelty >= LEAST_NOVELTY and _is_worth_reading(uses):
                frequency, mean_abuse = background.frequency(surface), self.traffic.mean_abuse
                features = surface_features(surface, uses, frequency, mean_abuse)
                yield Suspect(surface, usages[surface], features, reader.readings(surface, uses))

    def findings(self, most: int, settled: Collection[str] = ()) -> list[Finding]:
        """Best first. A `settled` surface is left out, and so are its fragments and what is built on it."""
        taken = set(map(fold, settled))
        suspects = list(self.suspects())
        scored = [(score, each, best) for each in suspects for score, best in [_weighed(each)]]
        findings: list[Finding] = []
        for score, suspect, best in sorted(scored, key=lambda each: (-each[0], each[1].surface)):
            if len(findings) == most or score < LEAST_ODDS:
                break
            if best is None:
                suspect = _whole(suspect, suspects)
            uses = suspect.usage.uses(suspect.surface, self.traffic)
            if 2 * sum(_overlaps(use, taken) for use in uses) <= len(uses):
                taken.add(suspect.surface)
                word, cloak = (best.word, best.cloak) if best else (None, None)
                findings.append(Finding(suspect.surface, word, cloak, score, suspect.usage, uses))
        return findings

    def close(self) -> None:
        self.traffic.close()


def _is_worth_reading(uses: Sequence[Use]) -> bool:
    """Not part of a pasted passage, nor of something that the lexicon finds."""
    is_pasted = len({use.setting for use in uses}) < FEWEST_COMMENTS
    return not is_pasted and sum(use.is_found_already for use in uses) <= 0.8 * len(uses)


def _weighed(suspect: Suspect) -> tuple[float, PlainReading | None]:
    """Its log odds of being worth a look, and its reading if one stands out."""
    odds = np.array(
        [log_odds(each, shipped_weights()) for each in explanations(suspect.features, suspect.readings)]
    )
    score = float(np.logaddexp.reduce(odds))
    best = None
    if suspect.readings and odds[1:].max() - score >= math.log(LEAST_READING_SHARE):
        best = suspect.readings[odds[1:].argmax()]
    score += VOLUME * math.log(suspect.usage.comments) + MISSED * math.log1p(suspect.usage.missed)
    return score + (RESTORED * best.features["restored"] if best else 0), best


def _whole(part: Suspect, suspects: Sequence[Suspect]) -> Suspect:
    """With no reading to show where a Chinese word ends, it takes in what always goes with it."""
    if is_latin(part.surface):
        return part
    longer = (
        each
        for each in suspects
        if each.usage.comments == part.usage.comments and part.surface in each.surface
    )
    return max(longer, key=lambda each: len(each.surface))


def _overlaps(use: Use, surfaces: Collection[str]) -> bool:
    text = use.comment.folded
    return any(
        text.find(surface, max(use.start - len(surface) + 1, 0), use.end + len(surface) - 1) >= 0
        for surface in surfaces
    )
