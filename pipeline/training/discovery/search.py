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
from pipeline.text.tables import shipped_tables
from pipeline.text.trigrams import Trigrams
from pipeline.training.discovery.background import Background, by_chance
from pipeline.training.discovery.context import Collocations
from pipeline.training.discovery.evidence import Features, PlainReader, PlainReading, SurfaceEvidence
from pipeline.training.discovery.frequent import FEWEST_COMMENTS, FrequentSurfaces
from pipeline.training.discovery.scoring import UNREAD, log_odds, shipped_weights
from pipeline.training.discovery.stems import Stems
from pipeline.training.discovery.tokens import is_latin, is_whole, is_wordlike, surfaces_of, words_of
from pipeline.training.discovery.traffic import Observation, Traffic
from pipeline.training.discovery.usage import Usage, Use, measure_usage
from pipeline.training.discovery.vocabulary import PlainWords

NOVEL = math.log(8)
LEAST_NOVELTY = math.log(2)  # for what looks abusive: the trigram model has read abuse, and so expects slang
MOST_MEASURED = 6000
TIMES_SAMPLED = 2000
LEAST_ODDS = -6.0
LEAST_READING_SHARE = 0.15  # of all the odds, for a reading to be given
USUAL_COMPANY = math.log(2)  # how much oftener than by chance a reading meets its fixed neighbours
VOLUME = 0.5  # log odds for each e-fold of its comments: a commoner word is more worth the look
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

    def __init__(self, lexicon: Lexicon, trigrams: Trigrams | None = None) -> None:
        self._trigrams = trigrams or shipped_tables().trigrams
        self.traffic = Traffic()
        self._lexicon = lexicon
        self._frequent = FrequentSurfaces()
        self._collocations = Collocations()
        self._words = 0
        self._times: list[int] = []
        self._random = random.Random(0)

    def add(self, comments: Sequence[Observation]) -> None:
        texts = [(comment, words_of(comment.folded)) for comment in comments]
        self._frequent.add(
            [each for comment, words in texts for each in dict.fromkeys(surfaces_of(comment.folded, words))]
        )
        self._frequent.add_characters("".join(comment.folded for comment in comments))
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
        background, plain = Background(counts, self._trigrams), PlainWords(self._lexicon)
        new = (
            (standing.novelty + math.log(counts[surface]), surface)
            for surface, standing in background.standings(counts, self._words)
            if standing.novelty >= LEAST_NOVELTY and surface not in plain.known
        )
        usages = self.usage_of([surface for _, surface in heapq.nlargest(MOST_MEASURED, new)])
        exact = {
            surface: used.comments for surface, used in usages.items() if used.comments >= FEWEST_COMMENTS
        }
        reader = PlainReader(plain, self._collocations, self._trigrams)
        stems = Stems(plain.abusive())
        evidence = SurfaceEvidence(self._frequent, self._collocations, stems, self.traffic.mean_abuse)
        for surface, standing in background.standings(exact, self._words):
            if standing.novelty < LEAST_NOVELTY:
                continue
            uses = usages[surface].uses(surface, self.traffic)
            if (standing.novelty >= NOVEL or evidence.looks_abusive(surface, uses)) and _is_worth_reading(
                uses
            ):
                features = evidence.features(surface, exact[surface], uses, standing)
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
            whole = _whole(suspect, suspects)
            if best is None or not self._ends_word(best, suspect, whole):
                suspect, best = whole, None
            uses = suspect.usage.uses(suspect.surface, self.traffic)
            if 2 * sum(_overlaps(use, taken) for use in uses) <= len(uses):
                taken.add(suspect.surface)
                word, cloak = (best.word, best.cloak) if best else (None, None)
                findings.append(Finding(suspect.surface, word, cloak, score, suspect.usage, uses))
        return findings

    def _ends_word(self, reading: PlainReading, part: Suspect, whole: Suspect) -> bool:
        """Whether what always goes with `part` is the reading's usual company, and so no part of the word."""
        if whole is part or reading.features["listed"]:
            return True
        before, _, after = whole.surface.partition(part.surface)
        pieces = [each for each in (before, reading.word, after) if each]
        together, *apart = by_chance(["".join(pieces), *pieces], self._trigrams)
        return together - sum(apart) >= USUAL_COMPANY

    def close(self) -> None:
        self.traffic.close()


def _is_worth_reading(uses: Sequence[Use]) -> bool:
    """Not part of a pasted passage, nor of something that the lexicon finds."""
    is_pasted = len({use.setting for use in uses}) < FEWEST_COMMENTS
    return not is_pasted and sum(use.is_found_already for use in uses) <= 0.8 * len(uses)


def _weighed(suspect: Suspect) -> tuple[float, PlainReading | None]:
    """Its log odds of being worth a look, and its reading if one stands out."""
    odds = np.array(log_odds(suspect.features, suspect.readings, shipped_weights()))
    score, of_readings = float(np.logaddexp.reduce(odds)), odds[len(UNREAD) :]
    best = None
    if suspect.readings and of_readings.max() - score >= math.log(LEAST_READING_SHARE):
        best = suspect.readings[of_readings.argmax()]
    score += VOLUME * math.log(suspect.usage.comments) + MISSED * math.log1p(suspect.usage.missed)
    return score + (RESTORED * best.features["restored"] if best else 0), best


def _whole(part: Suspect, suspects: Sequence[Suspect]) -> Suspect:
    """A Chinese surface, with what always goes with it."""
    if is_latin(part.surface):
        return part
    longer = (
        each
        for each in suspects
        if each.usage.comments == part.usage.comments and part.surface in each.surface
    )
    return max(longer, key=lambda each: len(each.surface))


def _overlaps(use: Use, surfaces: Collection[str]) -> bool:
    """An English word hides no longer one, since listing "incel" does not list "incels"."""
    text = use.comment.folded
    for surface in surfaces:
        start = text.find(surface, max(use.start - len(surface) + 1, 0), use.end + len(surface) - 1)
        if start >= 0 and is_whole(text, start, start + len(surface)):
            return True
    return False
