"""C2TU-BERT (§3.4.1): scoring a word by masking its characters, each as one token."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

from pipeline.filtering.scorer import Swap, within
from pipeline.runtime.encoder import Encoder

HEAD_ROWS = 256  # masked positions that go through the vocabulary head at once
QUICK_CONTEXT = 5  # characters on each side of a longer word
LEAST_SURPRISAL = 1e-4
USUAL_UNDOING = -10.0  # log probability that the model turns a restored word back into its surface


class Blank(NamedTuple):
    """A position of a row, usually masked, and the token whose probability is wanted there."""

    row: tuple[int, ...]
    position: int
    token: int


class MaskedScorer:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        encoder.load_head()
        self._vocabulary: dict[str, int] = encoder.tokenizer.get_vocab()
        self._unknown, self._mask = encoder.special_ids["unk"], encoder.special_ids["mask"]
        self._first, self._last = encoder.special_ids["cls"], encoder.special_ids["sep"]
        self._wordpieces = lru_cache(1024)(self._split)
        self.version = encoder.version

    @property
    def tokens_read(self) -> int:
        return self._encoder.tokens_read

    def _tokens(self, text: str) -> list[int]:
        return [self._vocabulary.get(character, self._unknown) for character in text]

    def _split(self, text: str) -> list[int]:
        """Context is tokenised as the model knows it, in no more tokens than it has characters."""
        return self._encoder.tokenizer.encode(text, add_special_tokens=False).ids[: len(text)]

    def _context(self, swap: Swap) -> tuple[list[int], list[int]]:
        before, _, _, after = within(swap, self._encoder.max_tokens - 2)
        return [self._first, *self._wordpieces(before)], [*self._wordpieces(after), self._last]

    def _blanks(self, swap: Swap, text: str) -> list[Blank]:
        """Equation 2: each character of `text` masked in turn."""
        before, after = self._context(swap)
        tokens = self._tokens(text)
        return [
            Blank((*before, *tokens[:at], self._mask, *tokens[at + 1 :], *after), len(before) + at, token)
            for at, token in enumerate(tokens)
        ]

    def _log_probs(self, blanks: Iterable[Blank]) -> dict[Blank, float]:
        """Equal rows are encoded once, however many swaps ask about them."""
        wanted: dict[tuple[int, ...], dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        for row, position, token in blanks:
            wanted[row][position].add(token)
        if not wanted:
            return {}
        states = self._encoder.encode(list(wanted), [list(positions) for positions in wanted.values()])
        asked = [
            [Blank(row, position, token) for token in tokens]
            for row, positions in wanted.items()
            for position, tokens in positions.items()
        ]
        found: dict[Blank, float] = {}
        for start in range(0, len(asked), HEAD_ROWS):
            lines, chunk = zip(
                *(
                    (line, blank)
                    for line, each in enumerate(asked[start : start + HEAD_ROWS])
                    for blank in each
                ),
                strict=True,
            )
            tokens = [blank.token for blank in chunk]
            log_probs = self._encoder.log_probs(states[start : start + HEAD_ROWS], list(lines), tokens)
            found.update(zip(chunk, log_probs, strict=True))
        return found

    def prob_diff(self, swaps: Sequence[Swap]) -> list[float]:
        """Equations 1 and 3: the difference of the two mean log probabilities.

        No log probability is above zero, so one unlikely character can rule a word out unread.
        """
        sides = [(self._blanks(swap, swap.surface), self._blanks(swap, swap.word)) for swap in swaps]
        known = self._log_probs(
            blank for surface, word in sides for blank in (*surface, _first_changed(surface, word))
        )

        def lower_bound(surface: list[Blank], word: list[Blank]) -> float:
            return fmean(known[blank] for blank in surface) - fmean(known.get(blank, 0.0) for blank in word)

        known |= self._log_probs(
            blank
            for surface, word in sides
            if lower_bound(surface, word) < 0
            for blank in word
            if blank not in known
        )
        return [lower_bound(surface, word) for surface, word in sides]

    def quick_prob_diff(self, swaps: Sequence[Swap]) -> list[float]:
        """One masked row for a character. For a word, two short rows with nothing masked.

        BERT was trained to spot and mend wrong tokens, so it shows its doubt about a word that it can see.
        That tells more than masking each character in turn, in half the rows. Lengths must be equal.
        """
        words = [within(swap, len(swap.word) + 2 * QUICK_CONTEXT) for swap in swaps if len(swap.word) > 1]
        sides = [
            [
                self._in_view(swap, *pair)
                for pair in ((swap.surface,) * 2, (swap.word,) * 2, (swap.word, swap.surface))
            ]
            for swap in words
        ]
        characters = [
            (self._blanks(swap, swap.surface), self._blanks(swap, swap.word))
            for swap in swaps
            if len(swap.word) == 1
        ]
        known = self._log_probs(
            blank for side in (*sides, *characters) for blanks in side for blank in blanks
        )

        def log_surprisal(blanks: list[Blank]) -> float:
            return math.log(LEAST_SURPRISAL - sum(known[blank] for blank in blanks))

        of_words = (
            log_surprisal(word)
            - log_surprisal(surface)
            + (fmean(known[blank] for blank in undone) - USUAL_UNDOING) / 2
            for surface, word, undone in sides
        )
        of_characters = (
            fmean(known[blank] for blank in surface) - known[word[0]] for surface, word in characters
        )
        return [next(of_words if len(swap.word) > 1 else of_characters) for swap in swaps]

    def _in_view(self, swap: Swap, shown: str, asked: str) -> list[Blank]:
        before, after = self._context(swap)
        row = (*before, *self._tokens(shown), *after)
        return [Blank(row, at, token) for at, token in enumerate(self._tokens(asked), len(before))]


def _first_changed(surface: list[Blank], word: list[Blank]) -> Blank:
    return next((new for old, new in zip(surface, word, strict=False) if old.token != new.token), word[0])
