"""The cheap evidence on a candidate, as named numbers. None of it depends on which words a lexicon holds."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pipeline.filtering.scorer import Swap
from pipeline.filtering.spelling import SpellingFeatures
from pipeline.text.trigrams import EDGE, ORDER, Trigrams
from pipeline.text.vocabulary import CERTAIN, word_frequency
from pipeline.text.words import segments

CONTEXT = 4  # characters on each side
LEAST_LOG_PROB = -60
FLUENCY = "first", "inner", "next", "after_next", "log_prob", "joins_left", "holds_together", "joins_right"

Columns = dict[str, np.ndarray]  # by feature, one value a question
Parts = tuple[str, str, str]  # what comes before a surface or its word, that itself, and what follows


class Question(NamedTuple):
    """A candidate in its context. The swap's texts are folded."""

    swap: Swap
    tricks: tuple[str, ...]
    hostility: float
    written: str  # the surface before folding


class Segmentation(NamedTuple):
    """How the segmenter cuts a text: a disguise breaks words up, and restoring it mends them."""

    words: int
    cut_at_start: bool
    cut_at_end: bool
    longest_word: int  # of those that touch the candidate, as are the next two
    longest_word_frequency: float
    rarest_word_frequency: float
    words_log_prob: float  # of the whole text, as independent words


class Surroundings(NamedTuple):
    opens_clause: bool
    ends_clause: bool
    context_length: int
    spaced_out: int
    hostility: float


def _segmentation(before: str, middle: str, after: str) -> Segmentation:
    start, end = len(before), len(before) + len(middle)
    words = segments(before + middle + after)
    at, total = 0, 0.0
    edges, touching = {0}, []
    for word in words:
        frequency = word_frequency(word, "zh") if word.isalpha() else CERTAIN
        total += frequency - CERTAIN
        if at < end and at + len(word) > start:
            touching.append((len(word), frequency))
        at += len(word)
        edges.add(at)
    longest, longest_frequency = max(touching)
    return Segmentation(
        words=len(words),
        cut_at_start=start in edges,
        cut_at_end=end in edges,
        longest_word=min(longest, 5),
        longest_word_frequency=longest_frequency,
        rarest_word_frequency=min([frequency for _, frequency in touching]),
        words_log_prob=total,
    )


def _both_readings(questions: Sequence[Question]) -> tuple[list[Parts], list[Parts]]:
    """Each as written and as meant, with no spaces in its context."""
    as_written, as_meant = [], []
    for question in questions:
        before, surface, word, after = question.swap
        before, after = before.replace(" ", ""), after.replace(" ", "")
        as_written.append((before, surface, after))
        as_meant.append((before, word, after))
    return as_written, as_meant


def _surroundings(question: Question, as_written: Parts) -> Surroundings:
    before, _, after = as_written
    return Surroundings(
        opens_clause=not before[-1:].isalpha(),
        ends_clause=not after[:1].isalpha(),
        context_length=len(before) + len(after),
        spaced_out=(question.swap.before + question.swap.after).count(" "),
        hostility=question.hostility,
    )


def _tricks(question: Question, written: Segmentation) -> tuple[str, ...]:
    """An alias that is only parts of two words is no better than a homophone."""
    tricks, surface = question.tricks, question.swap.surface
    if "alias" not in tricks or surface.isascii() or (written.cut_at_start and written.cut_at_end):
        return tricks
    return tuple(kind for kind in tricks if kind != "alias") or ("homophone",) * len(surface)


def _columns(rows: Sequence[NamedTuple]) -> Columns:
    return dict(zip(rows[0]._fields, np.array(rows, np.float32).T, strict=True))


def _of_both_readings(surface: Columns, word: Columns) -> Columns:
    sides = {"surface": surface, "word": word}
    return {f"{side}_{name}": values for side, columns in sides.items() for name, values in columns.items()}


class Features:
    def __init__(self, trigrams: Trigrams) -> None:
        self._trigrams = trigrams
        spelling = SpellingFeatures(trigrams)
        self._spelling_names = list(spelling.describe("好", "好", ()))
        self._spelling = lru_cache(1 << 14)(
            lambda *key: np.fromiter(spelling.describe(*key).values(), np.float32)
        )

    def fluency(self, questions: Sequence[Question]) -> np.ndarray:
        """The features in FLUENCY, which cost a fraction of the rest, by feature, reading and question."""
        as_written, as_meant = _both_readings(questions)
        return self._fluency(as_written + as_meant).reshape(len(FLUENCY), 2, len(questions))

    def measure(self, questions: Sequence[Question], fluency: np.ndarray | None = None) -> Columns:
        """Every feature of one or more questions. `fluency` spares working theirs out again."""
        as_written, as_meant = _both_readings(questions)
        fluency = self.fluency(questions) if fluency is None else fluency
        written_words = [_segmentation(*parts) for parts in as_written]
        meant_words = [_segmentation(*parts) for parts in as_meant]
        surface = dict(zip(FLUENCY, fluency[:, 0], strict=True)) | _columns(written_words)
        word = dict(zip(FLUENCY, fluency[:, 1], strict=True)) | _columns(meant_words)
        in_context = {
            "trigram_gain": trigram_gain(fluency),
            "word_frequency_gain": word["words_log_prob"] - surface["words_log_prob"],
            **_of_both_readings(surface, word),
            **_columns(list(map(_surroundings, questions, as_written))),
        }
        spellings = [
            self._spelling(question.written, question.swap.word, _tricks(question, words))
            for question, words in zip(questions, written_words, strict=True)
        ]
        spelling = dict(zip(self._spelling_names, np.array(spellings).T, strict=True))
        # The trigrams, the segmenter and the hostility weights know only Chinese.
        is_english = spelling["english"] > 0
        masked = np.where(is_english, 0, np.array(list(in_context.values()), np.float32))
        return dict(zip(in_context, masked, strict=True)) | spelling

    def _fluency(self, parts: list[Parts]) -> np.ndarray:
        """The trigram model's view of each middle, and of the two characters that follow it."""
        reach = ORDER - 1
        pad = EDGE * reach
        texts = [(pad + before)[-reach:] + middle + (after + pad)[:reach] for before, middle, after in parts]
        log_probs, orders = self._trigrams.score(texts)
        lengths = np.fromiter(map(len, texts), int)
        following = lengths.cumsum() - reach
        first = following + 2 * reach - lengths
        running = log_probs.cumsum()
        inner = running[following - 1] - running[first]
        steps = [log_probs[first], inner, log_probs[following], log_probs[following + 1]]
        joins = [orders[first], orders[following - 1], orders[following]]
        return np.maximum([*steps, sum(steps), *joins], LEAST_LOG_PROB)


def trigram_gain(fluency: np.ndarray) -> np.ndarray:
    as_written, as_meant = fluency[FLUENCY.index("log_prob")]
    return as_meant - as_written
