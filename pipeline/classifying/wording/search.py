"""The likeliest wording under the trigram model, by beam search over the guesses."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from pipeline.classifying.passages import Passage
from pipeline.classifying.windows import english_stretches
from pipeline.classifying.wording.guesses import Guess, Guesser
from pipeline.text.language import HAN, is_pinyin
from pipeline.text.tables import shipped_tables
from pipeline.text.trigrams import EDGE, ORDER

BEAM = 4
FIRST_GUESS = 4.5  # nats more for a guess that follows none, since whole phrases are disguised at once
MOST_PLACES = 600  # guessed at in one passage; the rest is read as written, by its sounds
HOPELESS = 9.0  # nats behind the best wording


class Wording(NamedTuple):
    cost: float
    context: str  # the last two characters
    step: tuple[int, int, str]  # the last piece's start and end, and what it was read as
    before: "Wording | None"
    guessed: bool = False


class PlainWording(NamedTuple):
    passage: Passage
    starts: Sequence[int]  # of the stretch of the written passage behind each character
    ends: Sequence[int]


def as_written(passage: Passage) -> PlainWording:
    return PlainWording(passage, range(len(passage.text)), range(1, len(passage.text) + 1))


class WordingSearch:
    def __init__(self, pinyin_only: bool = False) -> None:
        """`pinyin_only` saves time by leaving all text alone but that which is written in pinyin."""
        self._pinyin_only = pinyin_only
        tables = shipped_tables()
        self.version = tables.version
        self._trigrams = tables.trigrams

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self._trigrams)

    def read(self, passage: Passage) -> PlainWording:
        """The likeliest wording. Marked words stay as they are, and so does English amid Chinese."""
        text = passage.text
        in_pinyin = is_pinyin(text)
        if not in_pinyin and (self._pinyin_only or not HAN.search(text)):
            return as_written(passage)
        kept = {at for mark in passage.marks for at in range(mark.start, mark.end)}
        for start, end in () if in_pinyin else english_stretches(passage):
            kept.update(range(start, end))
        guesses: dict[int, list[Guess]] = defaultdict(list)
        places = ((start, found) for start, found in self._guesser.guesses(text, in_pinyin) if found)
        for start, found in islice(places, MOST_PLACES):
            guesses[start] += [each for each in found if not kept or kept.isdisjoint(range(start, each.end))]
        if not any(guesses.values()):
            return as_written(passage)
        steps = self._search(text, guesses)
        starts, ends = zip(*((start, end) for start, end, meant in steps for _ in meant), strict=True)
        moved = {start: at for at, start in enumerate(starts)}
        marks = (
            mark._replace(start=moved[mark.start], end=moved[mark.end - 1] + 1) for mark in passage.marks
        )
        return PlainWording(Passage("".join(meant for _, _, meant in steps), tuple(marks)), starts, ends)

    def _search(self, text: str, guesses: dict[int, list[Guess]]) -> list[tuple[int, int, str]]:
        arriving: dict[int, dict[str, Wording]] = defaultdict(
            dict, {0: {"": Wording(0, EDGE * 2, (0, 0, ""), None)}}
        )
        for at, character in enumerate(text + EDGE):
            if len(arriving) == len(arriving[at]) == 1 and not guesses.get(at):
                # With only one way on, its cost is the same for every wording.
                (path,) = arriving.pop(at).values()
                arriving[at + 1][""] = Wording(0, path.context[1] + character, (at, at + 1, character), path)
                continue
            paths = sorted(arriving.pop(at, {}).values(), key=lambda path: path.cost)[:BEAM]
            paths = [path for path in paths if path.cost < paths[0].cost + HOPELESS]
            pieces = [Guess(at + 1, character, None), *guesses.get(at, ())]
            costs = self._costs(paths, pieces)
            for move in costs.argsort(kind="stable")[: 4 * BEAM].tolist():
                path, (end, meant, _) = paths[move // len(pieces)], pieces[move % len(pieces)]
                context = (path.context + meant)[-2:]
                if context not in arriving[end] or costs[move] < arriving[end][context].cost:
                    arriving[end][context] = Wording(
                        costs[move], context, (at, end, meant), path, meant != character
                    )
        steps = []
        last = min(arriving[len(text) + 1].values(), key=lambda path: path.cost).before
        while last and last.before:
            steps.append(last.step)
            last = last.before
        return steps[::-1]

    def _costs(self, paths: list[Wording], pieces: list[Guess]) -> np.ndarray:
        """Of each path when it goes on with each piece. A piece is read as one character."""
        if not paths:
            return np.zeros(0)
        characters = [piece.meant for piece in pieces]
        texts = [path.context + path.context.join(characters) for path in paths]
        fluency = self._trigrams.score(texts).log_probs[ORDER - 1 :: ORDER].reshape(len(paths), -1)
        costs = np.array([piece.cost or 0.0 for piece in pieces]) + np.array([[path.cost] for path in paths])
        costs[:, 1:] += [[FIRST_GUESS * (not path.guessed)] for path in paths]  # the first is as written
        return (costs - fluency).ravel()
