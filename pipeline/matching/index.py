"""C2TU's Algorithm 1 through an index, so that its cost follows the text and not the lexicon."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from lexicons.lexicon import Entry
from pipeline.matching.cloaks import Cloaks
from pipeline.matching.cloaks.gaps import gaps
from pipeline.matching.folding import fold

Tricks = tuple[str, ...]  # the kind of each disguise used, in order
Meanings = dict[str, Tricks]  # the lexicon characters that a piece of text may stand for
Move = tuple[int, Meanings, Tricks]  # where a piece ends, what it may mean, and the gap before it

GAP_TRICKS = frozenset({"noise", "repeat"})


class Hit(NamedTuple):
    start: int
    end: int
    entry: Entry
    tricks: Tricks


class Node:
    """A place in the trie of spellings."""

    __slots__ = ("children", "spellings")

    def __init__(self) -> None:
        self.children: dict[str, Node] = {}
        self.spellings: list[tuple[Entry, Tricks]] = []


class Opening(NamedTuple):
    """All the trie's first nodes that a piece reaches, merged so that the second piece is one look-up."""

    words: list[tuple[Node, Tricks]]
    seconds: dict[str, list[tuple[Node, Tricks]]]


def spelling(word: str) -> str:
    """A word as it is indexed. In a text, a phrase's spaces are gaps."""
    return fold(word).replace(" ", "")


class Index:
    def __init__(self, entries: Iterable[Entry], cloaks: Cloaks) -> None:
        self._gaps = cloaks.gaps
        self._root = Node()
        self._meanings: dict[str, Meanings] = defaultdict(dict)
        alphabet: set[str] = set()
        for entry in entries:
            word = spelling(entry.word) if cloaks.gaps else fold(entry.word)
            alphabet.update(word)
            self._add(word, entry, ())
            for kind, disguises in cloaks.of_word.items():
                for disguise in sorted(set(map(spelling, disguises(entry))) - {word}):
                    self._add(disguise, entry, (kind,))
        for kind, disguises_of in cloaks.of_character.items():
            tricks = (kind,)
            for character in sorted(alphabet):
                for disguise in disguises_of(character):
                    self._meanings[disguise].setdefault(character, tricks)
        self._meanings = dict(self._meanings)
        self._lengths: dict[str, set[int]] = {}  # of the longer pieces, by their first two characters
        for piece in self._meanings:
            if len(piece) > 1:
                self._lengths.setdefault(piece[:2], set()).add(len(piece))
        self._opening = lru_cache(8192)(self._merge_first_nodes)

    def _add(self, written: str, entry: Entry, tricks: Tricks) -> None:
        node = self._root
        for character in written:
            self._meanings[character][character] = ()
            node = node.children.get(character) or node.children.setdefault(character, Node())
        node.spellings.append((entry, tricks))

    def _merge_first_nodes(self, piece: str) -> Opening:
        opening = Opening([], {})
        for character, tricks in self._meanings[piece].items():
            if node := self._root.children.get(character):
                if node.spellings:
                    opening.words.append((node, tricks))
                for second, child in node.children.items():
                    opening.seconds.setdefault(second, []).append((child, tricks))
        return opening

    def _pieces(self, text: str) -> list[list[Move]]:
        """The pieces that begin at each place, and none at the end."""
        meanings = self._meanings
        pieces: list[list[Move]] = [
            [(end, meanings[character], ())] if character in meanings else []
            for end, character in enumerate(text, 1)
        ]
        for at in range(len(text) - 1 if self._lengths else 0):
            for length in self._lengths.get(text[at : at + 2], ()):
                if at + length <= len(text) and text[at : at + length] in meanings:
                    pieces[at].append((at + length, meanings[text[at : at + length]], ()))
        return [*pieces, []]

    def hits(self, text: str) -> Iterator[Hit]:
        """Every stretch of folded text that spells an entry, openly or in disguise, by its start."""
        pieces = self._pieces(text)
        moves = pieces.copy()
        for at, onward in gaps(text).items() if self._gaps else ():
            after_gaps = [(end, meanings, (kind,)) for to, kind in onward for end, meanings, _ in pieces[to]]
            moves[at] = pieces[at] + after_gaps
        for start, firsts in enumerate(pieces):
            reached = []
            for middle, _, _ in firsts:
                words, seconds = self._opening(text[start:middle])
                for node, tricks in words:
                    yield from _hits_at(node, start, middle, tricks)
                for end, meanings, gap in moves[middle] if seconds else ():
                    for second in seconds.keys() & meanings.keys():
                        for node, tricks in seconds[second]:
                            reached.append((node, end, tricks + gap + meanings[second]))
            while reached:
                node, at, tricks = reached.pop()
                if node.spellings:
                    yield from _hits_at(node, start, at, tricks)
                for end, meanings, gap in moves[at]:
                    for character in node.children.keys() & meanings.keys():
                        reached.append((node.children[character], end, tricks + gap + meanings[character]))


def _hits_at(node: Node, start: int, end: int, tricks: Tricks) -> list[Hit]:
    return [
        Hit(start, end, entry, tricks + respelt)
        for entry, respelt in node.spellings
        if not respelt or GAP_TRICKS.issuperset(tricks)
    ]
