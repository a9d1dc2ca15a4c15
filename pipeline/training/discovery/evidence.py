"""What speaks for a surface being slang, and for each word that it may stand for."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import rjieba

from pipeline.text.language import HAN
from pipeline.text.reading import read
from pipeline.text.tables import shipped_tables
from pipeline.text.trigrams import Trigrams
from pipeline.text.words import in_dictionary, is_english, word_edges
from pipeline.training.discovery.background import UNLISTED, Standing
from pipeline.training.discovery.chinese import ChineseResemblances
from pipeline.training.discovery.context import Collocations, trigram_fit
from pipeline.training.discovery.english import EnglishResemblances
from pipeline.training.discovery.frequent import FrequentSurfaces
from pipeline.training.discovery.stems import Stems
from pipeline.training.discovery.tokens import is_latin, neighbours
from pipeline.training.discovery.usage import Use
from pipeline.training.discovery.vocabulary import RAREST, PlainWords, Resemblance

Features = dict[str, float]

MOST_READINGS = 16
LEAST_PROMISE = -9.0  # a resemblance's strength plus its word's log frequency
LISTED_PROMISE = 4.0  # people disguise the lexicon's words far oftener than they write them
RESTORED_STRENGTH = 10.0  # of a reading that only the filter saw
NAME_TAGS = ("nr", "ns", "nt", "nz")
GRAMMAR_TAGS = tuple("rupdyc")  # pronouns, particles, prepositions, adverbs and conjunctions
COUNTING_TAGS = tuple("mq")  # numerals and measure words. Many nouns are tagged so, and those come last
CALM = 0.15  # a comment's score for abuse
HOSTILE = 0.12  # of the feature
TYPICAL_STEM = 1.5


@dataclass(frozen=True, slots=True)
class PlainReading:
    word: str
    cloak: str
    features: Features


def _fragment(uses: Sequence[Use]) -> float:
    """From 0 to 1: how regularly one neighbour goes with it, as the rest of a longer word would."""
    sides = zip(*(neighbours(use.comment.folded, use.start, use.end) for use in uses), strict=True)
    commonest = max(max(Counter(filter(str.isalnum, side)).values(), default=0) for side in sides)
    return (max(commonest - 1, 0) / (len(uses) - 1)) ** 2


def _cuts_words(use: Use) -> bool:
    start = max(use.start - 6, 0)
    return not {use.start - start, use.end - start} <= word_edges(use.comment.folded[start : use.end + 6])


def _like_a_name(surface: str, uses: Sequence[Use]) -> float:
    if is_latin(surface):
        return fmean(read(use.comment.text).text[use.start : use.end].istitle() for use in uses)
    tagged = sum(
        len(word) for word, tag in rjieba.tag(surface) if tag.startswith(NAME_TAGS) and len(word) > 1
    )
    shares = shipped_tables().trigrams.name_share
    return (tagged / len(surface) + fmean(min(2 * float(shares[ord(each)]), 1) for each in surface)) / 2


def _fluency(surface: str, chance: float) -> float:
    """How much oftener than by chance its characters follow one another in ordinary text, for each join."""
    apart = sum(float(shipped_tables().trigrams.log_frequency[ord(each)]) for each in surface)
    return min(max((chance - apart) / (len(surface) - 1), -2), 4)


def _function_word(surface: str) -> float:
    """How far above one in a thousand the commoner of its outer characters is, as 的 and 了 are."""
    frequency = shipped_tables().trigrams.log_frequency
    return max([0, *(float(frequency[ord(each)]) + 7 for each in HAN.findall(surface[0] + surface[-1]))])


def _has_grammar(surface: str) -> bool:
    tags = [tag for _, tag in rjieba.tag(surface, False)]
    return len(tags) > 1 and (
        tags[0].startswith(COUNTING_TAGS) or any(tag.startswith(GRAMMAR_TAGS) for tag in tags)
    )


@dataclass(frozen=True, slots=True)
class SurfaceEvidence:
    frequent: FrequentSurfaces
    collocations: Collocations
    stems: Stems
    mean_abuse: float

    def looks_abusive(self, surface: str, uses: Sequence[Use]) -> bool:
        """A first glance, at its company and its make."""
        is_marked = self._hostility(uses) > HOSTILE or self.stems.strength(surface) > TYPICAL_STEM
        return is_marked and not is_english(surface)

    def features(self, surface: str, count: int, uses: Sequence[Use], standing: Standing) -> Features:
        shared = {
            "familiarity": standing.frequency - UNLISTED,
            "variety": math.log(min(len({use.setting for use in uses}), 8)),
            "fragment": _fragment(uses),
            "like_a_name": _like_a_name(surface, uses),
            "stem": self.stems.strength(surface),
            "insult_fit": self.collocations.insult_fit(uses),
            "hostility": self._hostility(uses),
            "calm": (sum(use.comment.abuse < CALM for use in uses) + 1) / (len(uses) + 2),
        }
        if is_latin(surface):
            return shared | {"phrase": " " in surface, "english_dictionary": is_english(surface)}
        return shared | {
            "phrase": len(word_edges(surface)) <= len(surface) > 2,
            "chinese_dictionary": in_dictionary(surface),
            "fluency": _fluency(surface, standing.chance),
            "binding": self.frequent.binding(surface, count),
            "function_word": _function_word(surface),
            "grammar": _has_grammar(surface),
            "cuts_words": fmean(map(_cuts_words, uses)),
        }

    def _hostility(self, uses: Sequence[Use]) -> float:
        return sum(use.comment.abuse - self.mean_abuse for use in uses) / (len(uses) + 3)


class PlainReader:
    def __init__(self, words: PlainWords, collocations: Collocations, trigrams: Trigrams) -> None:
        self._trigrams = trigrams
        self._words = words
        self._collocations = collocations

    @cached_property
    def _chinese(self) -> ChineseResemblances:
        return ChineseResemblances(self._words)

    @cached_property
    def _english(self) -> EnglishResemblances:
        return EnglishResemblances(self._words)

    def readings(self, surface: str, uses: Sequence[Use]) -> list[PlainReading]:
        restored = Counter(word for use in uses if (word := use.restored_as))
        alike = self._likeliest(surface, uses)
        alike += [
            Resemblance(word, RESTORED_STRENGTH, "mixed")
            for word in restored
            if all(word != each.word for each in alike)
        ]
        if not alike:
            return []
        words, closest = [each.word for each in alike], max(each.strength for each in alike)
        own_fit, *fits = trigram_fit([surface, *words], uses, self._trigrams).tolist()
        local_fits = self._collocations.fit(words, uses).tolist()
        local_shares = self._collocations.log_shares(words).tolist()
        return [
            PlainReading(
                word,
                cloak,
                {
                    "resemblance": min(strength, 16),
                    "stretches": stretches,
                    "behind_closest": min(closest - strength, 8),
                    "frequency": min(max(self._words.frequencies.get(word, RAREST), share), -7) - RAREST,
                    "listed": self._words.is_listed(word),
                    "abusive": self._words.is_abusive(word),
                    "fit": fit,
                    "own_fit": own_fit,
                    "local_fit": local_fit,
                    "restored": restored[word] / len(uses),
                },
            )
            for (word, strength, cloak, stretches), fit, local_fit, share in zip(
                alike, fits, local_fits, local_shares, strict=True
            )
        ]

    def _likeliest(self, surface: str, uses: Sequence[Use]) -> list[Resemblance]:
        def promise(each: Resemblance) -> float:
            listed = LISTED_PROMISE * self._words.is_listed(each.word)
            return each.strength + self._words.frequencies[each.word] + listed

        amid_chinese = 2 * sum(bool(HAN.search(use.comment.folded)) for use in uses) >= len(uses)
        alike = self._chinese(surface) if amid_chinese or not is_latin(surface) else self._english(surface)
        return sorted((each for each in alike if promise(each) > LEAST_PROMISE), key=promise)[-MOST_READINGS:]
