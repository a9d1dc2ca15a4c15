"""C2TU's Algorithm 1 through an index, so that its cost follows the text and hardly the lexicon.

Each word is one bit. A piece of text has, for each place in a word, the bits of the words that it
could continue there, so one `&` tries the whole lexicon.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import add
from typing import NamedTuple

from lexicons.lexicon import Entry
from pipeline.text.cloaks import Cloaks
from pipeline.text.cloaks.gaps import Jumps, gaps
from pipeline.text.folding import fold
from pipeline.text.memo import Memo

Tricks = tuple[str, ...]  # the kind of each disguise used, in order

PIECES_KEPT = 4096
STEPS_A_HIT = 20  # spelling one out and checking it takes about as long as so many steps
STEPS_A_PATH = 3


class OutOfSteps(Exception):
    """The search took all the steps that it was given."""


class Steps:
    """What is left of a search's allowance. Trying a piece is one step."""

    def __init__(self, left: float = math.inf) -> None:
        self.left = left

    def take(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise OutOfSteps


class Hit(NamedTuple):
    start: int
    end: int
    entry: Entry
    tricks: Tricks


class Piece(NamedTuple):
    """A bit of text that may stand for one character of a word."""

    meanings: dict[str, Tricks]
    ending: list[int]  # by place in the word: the words that it would end there
    fitting: list[int]  # and all that it would fit, those too


Move = tuple[int, Piece, Tricks]  # where a piece ends, and the gap before it


class Respellings:
    """Whole words spelt another way. They are not disguised again, so a table of prefixes finds them."""

    def __init__(self) -> None:
        self._by_prefix: dict[str, tuple[tuple[Entry, str], ...]] = {}

    def add(self, written: str, entry: Entry, kind: str) -> None:
        for length in range(1, len(written) + 1):
            self._by_prefix.setdefault(written[:length], ())
        self._by_prefix[written] += ((entry, kind),)

    def hits(self, text: str, jumps: Jumps, steps: Steps) -> Iterator[Hit]:
        known = self._by_prefix
        paths: list[tuple[int, int, str, Tricks]] = [
            (start, start + 1, character, ())
            for start, character in enumerate(text)
            if character in known
            and (text[start : start + 2] in known or known[character] or start + 1 in jumps)
        ]
        while paths:
            start, end, written, tricks = paths.pop()
            steps.take(STEPS_A_PATH + len(jumps.get(end, ())) + STEPS_A_HIT * len(known[written]))
            for entry, kind in known[written]:
                yield Hit(start, end, entry, (*tricks, kind))
            if end < len(text) and written + text[end] in known:
                paths.append((start, end + 1, written + text[end], tricks))
            for to, gap in jumps.get(end, ()):
                if to < len(text) and written + text[to] in known:
                    paths.append((start, to + 1, written + text[to], (*tricks, gap)))


class Index:
    def __init__(self, entries: Iterable[Entry], cloaks: Cloaks) -> None:
        def indexed(word: str) -> str:
            return fold(word).replace(" ", "") if cloaks.gaps else fold(word)  # a phrase's spaces are gaps

        self._gaps = cloaks.gaps
        # Short words first, since they match most often and low bits are the cheapest.
        self._words = sorted(((indexed(each.word), each) for each in entries), key=lambda each: len(each[0]))
        self._longest = len(self._words[-1][0]) if self._words else 0
        self._uses: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._respellings = Respellings()
        for number, (written, entry) in enumerate(self._words):
            for place, character in enumerate(written):
                self._uses[character].append((number, place))
            for kind, respellings_of in cloaks.of_word.items():
                for respelt in set(map(indexed, respellings_of(entry))) - {written}:
                    self._respellings.add(respelt, entry, kind)
        meanings: dict[str, dict[str, Tricks]] = defaultdict(dict, {each: {each: ()} for each in self._uses})
        for kind, disguises_of in cloaks.of_character.items():
            tricks = (kind,)
            for character in self._uses:
                for disguise in disguises_of(character):
                    meanings[disguise].setdefault(character, tricks)
        self._meanings = dict(meanings)
        self._lengths: dict[str, set[int]] = {}  # of the longer pieces, by their first two characters
        for text in meanings:
            if len(text) > 1:
                self._lengths.setdefault(text[:2], set()).add(len(text))
        self._piece = Memo(self._make_piece, PIECES_KEPT)

    def _make_piece(self, text: str) -> Piece:
        piece = Piece(self._meanings[text], [0] * self._longest, [0] * self._longest)
        for character in piece.meanings:
            for number, place in self._uses[character]:
                piece.fitting[place] |= 1 << number
                if place == len(self._words[number][0]) - 1:
                    piece.ending[place] |= 1 << number
        return piece

    def _pieces(self, text: str) -> list[list[Move]]:
        """The pieces that begin at each place, and none at the end."""
        known, piece = self._meanings, self._piece
        pieces: list[list[Move]] = [
            [(end, piece[character], ())] if character in known else []
            for end, character in enumerate(text, 1)
        ]
        for at, pair in enumerate(map(add, text, text[1:])):
            if pair in self._lengths:
                for length in self._lengths[pair]:
                    if at + length <= len(text) and text[at : at + length] in known:
                        pieces[at].append((at + length, piece[text[at : at + length]], ()))
        return [*pieces, []]

    def hits(self, text: str, steps: Steps | None = None) -> Iterator[Hit]:
        """Each stretch of folded text that spells an entry, openly or in disguise. Raises `OutOfSteps`."""
        steps = steps or Steps()
        pieces = self._pieces(text)
        moves = pieces.copy()
        jumps = gaps(text) if self._gaps else {}
        for at, landings in jumps.items():
            moves[at] = pieces[at] + [
                (end, piece, (kind,)) for to, kind in landings for end, piece, _ in pieces[to]
            ]
        paths: list[tuple[int, tuple[Move, ...]]] = []
        tried = 0
        for start, firsts in enumerate(pieces):
            for move in firsts:
                end, (_, ending, fitting), _ = move
                if not fitting[0] or (text[start] == "*" and "*" not in self._uses):  # emphasis is no letter
                    continue
                if ending[0]:
                    yield from self._spelt(ending[0], start, (move,), steps)
                if (alive := fitting[0]) == ending[0]:
                    continue
                for _, following, _ in moves[end]:
                    if alive & following.fitting[1]:
                        paths.append((alive, (move,)))
                        break
                else:  # as with most characters, no word goes on
                    tried += STEPS_A_PATH + len(moves[end])
            while paths:
                alive, path = paths.pop()
                place = len(path)
                onward = moves[path[-1][0]]
                steps.take(STEPS_A_PATH + len(onward))
                for move in onward:
                    _, ending, fitting = move[1]
                    if still := alive & fitting[place]:
                        if ended := still & ending[place]:
                            yield from self._spelt(ended, start, (*path, move), steps)
                        if still != ended:
                            paths.append((still, (*path, move)))
        steps.take(tried)
        yield from self._respellings.hits(text, jumps, steps)

    def _spelt(self, bits: int, start: int, path: tuple[Move, ...], steps: Steps) -> Iterator[Hit]:
        steps.take(STEPS_A_HIT * bits.bit_count())
        while bits:
            number = bits.bit_length() - 1
            bits ^= 1 << number
            written, entry = self._words[number]
            tricks: Tricks = ()
            for character, (_, piece, gap) in zip(written, path, strict=True):
                tricks += gap + piece.meanings[character]
            yield Hit(start, path[-1][0], entry, tricks)
