"""C2TU's Algorithm 1 through an index, so that its cost follows the text and hardly the lexicon.

Each word is one bit. A piece of text has, for each place in a word, the bits of the words that it
could continue there, so one `&` tries the whole lexicon.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import compress, count
from operator import add, or_
from typing import NamedTuple

from lexicons.lexicon import Entry
from pipeline.text.cloaks import Cloaks
from pipeline.text.cloaks.gaps import Jumps, gaps
from pipeline.text.folding import fold
from pipeline.text.memo import Memo

Tricks = tuple[str, ...]  # the kind of each disguise used, in order
Meanings = dict[str, Tricks]  # the characters that a piece may stand for, and by what disguise

PIECES_KEPT = 4096
STEPS_A_HIT = 20  # spelling one out and checking it takes about as long as so many steps
STEPS_A_PATH = 3


class OutOfSteps(Exception):
    """The search took all the steps that it was given."""


class Steps:
    """What is left of a search's allowance. Trying a piece is one step."""

    def __init__(self, left: float = math.inf) -> None:
        self.left = left

    def take(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfSteps


class Hit(NamedTuple):
    start: int
    end: int
    entry: Entry
    tricks: Tricks


@dataclass(slots=True)
class Piece:
    """A bit of text that may stand for one character of a word."""

    meanings: Meanings
    ending: list[int]  # by place in the word: the words that it would end there
    fitting: list[int]  # and all that it would fit, those too


Move = tuple[int, Piece, Tricks]  # how many characters it passes, its piece, and the gap before that


def _places(items: Iterable[str], wanted: Container[str]) -> Iterator[int]:
    return compress(count(), map(wanted.__contains__, items))


class Respellings:
    """Whole words spelt another way. They are not disguised again, so a table of prefixes finds them."""

    def __init__(self) -> None:
        self._by_prefix: dict[str, tuple[tuple[Entry, str], ...]] = {}
        self._characters: set[str] = set()  # that are a whole respelling

    def add(self, written: str, entry: Entry, kind: str) -> None:
        for length in range(1, len(written) + 1):
            self._by_prefix.setdefault(written[:length], ())
        self._by_prefix[written] += ((entry, kind),)
        if len(written) == 1:
            self._characters.add(written)

    def hits(self, text: str, pairs: list[str], jumps: Jumps, steps: Steps) -> Iterator[Hit]:
        known = self._by_prefix
        starts = {*_places(pairs, known), *(at - 1 for at in jumps if at and text[at - 1] in known)}
        if not self._characters.isdisjoint(text):
            starts.update(_places(text, self._characters))
        paths: list[tuple[int, int, str, Tricks]] = [(at, at + 1, text[at], ()) for at in sorted(starts)]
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


def _meanings_of_pieces(characters: Collection[str], cloaks: Cloaks) -> dict[str, list[Meanings]]:
    """Characters with the same disguises come as one group. A piece's groups are joined once it is met."""
    meanings: dict[str, list[Meanings]] = defaultdict(list, {each: [{each: ()}] for each in characters})
    for kind, disguises_of in cloaks.of_character.items():
        groups: dict[frozenset[str], Meanings] = defaultdict(dict)
        for character in characters:
            groups[frozenset(disguises_of(character))][character] = (kind,)
        for disguises, group in groups.items():
            for disguise in disguises:
                meanings[disguise].append(group)
    return dict(meanings)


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
        self._meanings = _meanings_of_pieces(self._uses, cloaks)
        self._lengths: dict[str, set[int]] = {}  # of the longer pieces, by their first two characters
        for text in self._meanings:
            if len(text) > 1:
                self._lengths.setdefault(text[:2], set()).add(len(text))
        self._moves = Memo(self._find_moves, PIECES_KEPT)
        self._bits = Memo(self._find_bits, PIECES_KEPT)  # homophones share theirs

    def _find_bits(self, characters: tuple[str, ...]) -> tuple[list[int], list[int]]:
        ending, fitting = [0] * self._longest, [0] * self._longest
        for character in characters:
            for number, place in self._uses[character]:
                fitting[place] |= 1 << number
                if place == len(self._words[number][0]) - 1:
                    ending[place] |= 1 << number
        return ending, fitting

    def _find_moves(self, text: str) -> tuple[Move, ...]:
        """One, if the text is a piece."""
        if text not in self._meanings:
            return ()
        meanings = reduce(or_, reversed(self._meanings[text]))  # the earliest kind names a disguise
        return ((len(text), Piece(meanings, *self._bits[tuple(meanings)]), ()),)

    def _pieces(self, text: str, pairs: list[str]) -> list[tuple[Move, ...]]:
        """The pieces that begin at each place, and none at the end."""
        pieces = [*map(self._moves.__getitem__, text), ()]
        for at in _places(pairs, self._lengths):
            for length in self._lengths[pairs[at]]:
                if at + length <= len(text) and text[at : at + length] in self._meanings:
                    pieces[at] += self._moves[text[at : at + length]]
        return pieces

    def hits(self, text: str, steps: Steps | None = None) -> Iterator[Hit]:
        """Each stretch of folded text that spells an entry, openly or in disguise. Raises `OutOfSteps`."""
        steps = steps or Steps()
        pairs = list(map(add, text, text[1:]))
        pieces = self._pieces(text, pairs)
        moves = pieces.copy()
        jumps = gaps(text) if self._gaps else {}
        for at, landings in jumps.items():
            for to, kind in landings:
                for length, piece, _ in pieces[to]:
                    moves[at] += ((to - at + length, piece, (kind,)),)
        paths: list[tuple[int, int, tuple[Move, ...]]] = []
        tried = 0
        for start, firsts in enumerate(pieces):
            for move in firsts:
                end, first = start + move[0], move[1]
                if not (alive := first.fitting[0]) or (text[start] == "*" and "*" not in self._uses):
                    continue  # emphasis is no letter
                if ended := first.ending[0]:
                    yield from self._spelt(ended, start, end, (move,), steps)
                    if alive == ended:
                        continue
                for _, following, _ in moves[end]:
                    if alive & following.fitting[1]:
                        paths.append((alive, end, (move,)))
                        break
                else:  # as with most characters, no word goes on
                    tried += STEPS_A_PATH + len(moves[end])
            while paths:
                alive, end, path = paths.pop()
                place = len(path)
                steps.take(STEPS_A_PATH + len(moves[end]))
                for move in moves[end]:
                    length, piece, _ = move
                    if still := alive & piece.fitting[place]:
                        if ended := still & piece.ending[place]:
                            yield from self._spelt(ended, start, end + length, (*path, move), steps)
                        if still != ended:
                            paths.append((still, end + length, (*path, move)))
        steps.take(tried)
        yield from self._respellings.hits(text, pairs, jumps, steps)

    def _spelt(self, bits: int, start: int, end: int, path: tuple[Move, ...], steps: Steps) -> Iterator[Hit]:
        steps.take(STEPS_A_HIT * bits.bit_count())
        while bits:
            number = bits.bit_length() - 1
            bits ^= 1 << number
            written, entry = self._words[number]
            tricks: Tricks = ()
            for character, (_, piece, gap) in zip(written, path, strict=True):
                tricks += gap + piece.meanings[character]
            yield Hit(start, end, entry, tricks)
