"""From the index's hits to candidates: word boundaries, allow phrases and the limits on work."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, count

from lexicons.lexicon import Lexicon
from pipeline.matching.index import Hit, Index, OutOfSteps, Steps
from pipeline.records import Candidate
from pipeline.text.cloaks import Cloaks
from pipeline.text.folding import fold, plain
from pipeline.text.language import HAN, latin_language
from pipeline.text.reading import Reading, read
from pipeline.text.words import (
    in_dictionary,
    is_drawn_out,
    is_english,
    is_quantity,
    splits_latin_word,
    word_edges,
)

MOST_CANDIDATES = 5_000  # keeps a `.candidates` record under Kafka's default megabyte
CROWDED_PRIOR = -2.3  # log odds
# Five times the steps that ordinary English takes, which grow with the lexicon. Chinese takes fewer.
STEPS_A_CHARACTER = 50
WORDS_A_STEP = 25
SPARE_CHARACTERS = 30  # a short comment strays further from the mean
TOO_SLIGHT_ALONE = {("initials",), ("read_aloud",), ("leetspeak",)}  # for a word of one character

_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\W\d]")


class Matcher:
    def __init__(self, lexicon: Lexicon, cloaks: Cloaks) -> None:
        self.version = lexicon.version
        self._index = Index(lexicon.entries, cloaks)
        self._priors = dict.fromkeys(lexicon.crowded, CROWDED_PRIOR)
        self._steps_a_character = STEPS_A_CHARACTER + len(lexicon.entries) // WORDS_A_STEP
        self._stretches_words = cloaks.gaps
        self._allowed = set(map(fold, lexicon.allowed))
        self._allowed_lengths = defaultdict(set)
        for phrase in self._allowed:
            self._allowed_lengths[phrase[0]].add(len(phrase))

    def candidates(self, text: str) -> tuple[tuple[Candidate, ...], bool]:
        """The candidates in order of place, and whether the search was cut short."""
        reading = read(text)
        candidates, cut_short = self._candidates(reading)
        if not reading.is_as_written:
            candidates = sorted(filter(None, map(reading.as_written, candidates)))
        return tuple(candidates), cut_short

    def _candidates(self, reading: Reading) -> tuple[list[Candidate], bool]:
        folded = reading.folded
        language = "zh" if HAN.search(folded) else latin_language(folded)
        found: dict[tuple[int, int, str], Hit] = {}
        cut_short = False
        try:
            for hit in self._whole_hits(reading, folded, language == "zh"):
                key = (hit.start, hit.end, hit.entry.word)
                found[key] = _simplest(found[key], hit) if key in found else hit
                if cut_short := len(found) > MOST_CANDIDATES:
                    break
        except OutOfSteps:
            cut_short = True
        if not found:
            return [], cut_short
        candidates = [_candidate(found[key], reading, self._priors.get(key[2], 0.0)) for key in sorted(found)]
        if language == "other":  # an odd spelling is that language's own
            candidates = [each for each in candidates if not each.tricks]
        return _without_accidents(candidates, folded), cut_short

    def _whole_hits(self, reading: Reading, folded: str, is_chinese: bool) -> Iterator[Hit]:
        allowed_until = None
        steps = Steps(self._steps_a_character * (len(folded) + SPARE_CHARACTERS))
        for hit in self._index.hits(folded, steps):
            if allowed_until is None:
                allowed_until = self._allowed_until(folded)
            if hit.end <= allowed_until.get(hit.start, 0):
                continue
            if folded[hit.start].isascii() or folded[hit.end - 1].isascii():
                hit = self._stretched(_unsplit(hit, reading), folded)
                if not _is_whole_and_odd(hit, folded, is_chinese):
                    continue
            yield hit

    def _allowed_until(self, text: str) -> dict[int, int]:
        """For each place inside an allow phrase, the furthest that such a phrase reaches."""
        until: dict[int, int] = {}
        if not self._allowed:
            return until
        for start in compress(count(), map(self._allowed_lengths.__contains__, text)):
            for length in self._allowed_lengths[text[start]]:
                if text[start : start + length] in self._allowed:
                    until.update(
                        {at: max(start + length, until.get(at, 0)) for at in range(start, start + length)}
                    )
        return until

    def _stretched(self, hit: Hit, text: str) -> Hit:
        """The hit with the repeats of its last letter: idiottt."""
        last, end = text[hit.end - 1], hit.end
        if self._stretches_words and last == hit.entry.word[-1] and last.isascii():
            following = text[end : end + 32]
            end += len(following) - len(following.lstrip(last))
        return hit if end == hit.end else hit._replace(end=end, tricks=(*hit.tricks, "repeat"))


def _unsplit(hit: Hit, reading: Reading) -> Hit:
    """A listed word is still open where reading took it for two words run together."""
    if reading.is_as_written or fold(reading.without_added_spaces(hit.start, hit.end)) != hit.entry.word:
        return hit
    return hit._replace(tricks=())


def _simplest(*ways: Hit) -> Hit:
    """Of the ways to read one stretch as one word, the shortest. That it is an alias too is kept."""
    best = min(ways, key=lambda hit: (hit.tricks == ("alias",), len(hit.tricks), hit.tricks))
    if best.tricks and "alias" not in best.tricks and any("alias" in hit.tricks for hit in ways):
        return best._replace(tricks=(*best.tricks, "alias"))
    return best


def _is_whole_and_odd(hit: Hit, text: str, is_chinese: bool) -> bool:
    """A hit in letters or digits must be whole words, and a disguise must not be plain English."""
    surface, word = text[hit.start : hit.end], hit.entry.word
    digits = bool(_DIGIT.search(surface))
    if splits_latin_word(text, hit.start, digits) or splits_latin_word(text, hit.end, digits):
        return False
    if surface == word or not (hit.tricks or " " in word):
        return True
    if hit.tricks == ("alias",):
        # Amid English, two letters are an English abbreviation: sb is somebody.
        return is_chinese or word.isascii() or len(surface) > 2 or surface == text.strip()
    if {"swap", "omission"} & set(hit.tricks) and "noise" in hit.tricks and " " not in word:
        return False
    if word.isascii():
        # Prices and scores are not leetspeak, and stars at a word's edge are emphasis.
        is_number = not _LETTER.search(surface) or is_quantity(surface)
        if "leetspeak" in hit.tricks and is_drawn_out(surface):
            return False
        return not is_number and surface[0] != "*" and not is_english(surface)
    if len(word) == 1 and hit.tricks in TOO_SLIGHT_ALONE:
        return False
    return is_chinese or (
        set(hit.tricks) <= {"pinyin", "noise", "alias"} and len(surface) > 2 and not is_english(surface)
    )


def _candidate(hit: Hit, reading: Reading, prior: float) -> Candidate:
    start, end, entry, tricks = hit
    surface = reading.text[start:end] if tricks else reading.without_added_spaces(start, end)
    if len(tricks) <= entry.word.count(" ") and plain(surface) == plain(entry.word):
        tricks = ()
    elif not tricks:
        tricks = ("styled",)
    return Candidate(
        start, end, entry.word, tricks, entry.category, 0 if entry.ordinary else entry.severity, prior
    )


def _without_accidents(candidates: list[Candidate], text: str) -> list[Candidate]:
    """Drop open words that are only the meeting of two others, as 白痴 is in 李白痴迷."""
    if all(candidate.tricks or candidate.word.isascii() for candidate in candidates):
        return candidates
    edges = word_edges(text)

    def is_accident(candidate: Candidate) -> bool:
        loose_ends = (candidate.start not in edges) + (candidate.end not in edges)
        if not loose_ends or candidate.word.isascii():
            return False
        if len(candidate.word) == 1:
            return True
        is_cut = any(at in edges for at in range(candidate.start + 1, candidate.end))
        return is_cut and (loose_ends == 2 or in_dictionary(candidate.word))

    return [candidate for candidate in candidates if candidate.tricks or not is_accident(candidate)]
