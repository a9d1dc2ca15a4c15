"""Whether a word would be at home where a surface stands."""

from collections.abc import Sequence

import numpy as np

from pipeline.text.trigrams import EDGE, Trigrams
from pipeline.training.discovery.background import NO_CONTEXT, log_probabilities
from pipeline.training.discovery.sketch import CountMinSketch
from pipeline.training.discovery.tokens import Word, neighbours
from pipeline.training.discovery.traffic import Observation
from pipeline.training.discovery.usage import Use

MOST_WORDS = 1_000_000  # counted for their neighbours; more would only fill the sketch
SKETCH_BITS = 22
SMOOTHING = 0.3
KNOWN = "\0"  # stands for whatever the lexicon found
KNOWN_SMOOTHING = 2
DOUBT = 2  # uses that say nothing, averaged in so that a few lucky ones count for little


def _distinct(sides: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return list(dict.fromkeys(sides))


def _keys(left: str, word: str, right: str) -> tuple[str, str, str]:
    return word, f"{left}\t{word}", f"\t{word}\t{right}"


def trigram_fit(words: Sequence[str], uses: Sequence[Use], trigrams: Trigrams) -> np.ndarray:
    """Each word's mean pointwise mutual information with the two characters on either side."""
    sides = _distinct(
        [
            (
                (EDGE * 2 + text[max(start - 4, 0) : start].replace(" ", ""))[-2:],
                (text[end : end + 4].replace(" ", "") + EDGE)[:2],
            )
            for text, start, end in ((use.comment.folded, use.start, use.end) for use in uses)
        ]
    )
    bare = [word.replace(" ", "") for word in words]
    texts = [left + word + right for word in bare for left, right in sides]
    texts += [NO_CONTEXT + each for each in (*bare, *(right for _, right in sides))]
    together, alone, rights = np.split(
        log_probabilities(texts, trigrams), np.cumsum([len(bare) * len(sides), len(bare)])
    )
    information = together.reshape(len(bare), len(sides)) - alone[:, None] - rights
    return information.clip(-4, 6).sum(1) / (len(sides) + DOUBT)


class Collocations:
    """What stands next to each word in the traffic itself, which knows the site's own turns of phrase."""

    def __init__(self) -> None:
        self._sketch = CountMinSketch(SKETCH_BITS)
        self._words = 0

    def add(self, texts: Sequence[tuple[Observation, list[Word]]]) -> None:
        if self._words >= MOST_WORDS:
            return
        keys: list[str] = []
        for comment, words in texts:
            text = comment.folded
            self._words += len(words)
            for start, end, _ in words:
                left, right = neighbours(text, start, end)
                keys += f"{left}\t", f"\t{right}\t"
                if end - start > 1:
                    keys += _keys(left, text[start:end], right)
            for start, end, _word in comment.spans:
                left, right = neighbours(text, start, end)
                keys += _keys(left, KNOWN, right)
        self._sketch.add(keys)

    def log_shares(self, words: Sequence[str]) -> np.ndarray:
        return np.log(self._sketch.counts(words).clip(min=1e-9) / max(self._words, 1))

    def fit(self, words: Sequence[str], uses: Sequence[Use], smoothing: float = SMOOTHING) -> np.ndarray:
        """As `trigram_fit`, and 0 for a word that the traffic never uses."""
        sides = _distinct([neighbours(use.comment.folded, use.start, use.end) for use in uses])
        beside = self._sketch.counts([key for left, right in sides for key in (f"{left}\t", f"\t{right}\t")])
        pairs = [key for word in words for left, right in sides for key in _keys(left, word, right)[1:]]
        seen = self._sketch.counts(pairs).reshape(len(words), -1)
        expected = np.exp(self.log_shares(words))[:, None] * beside
        return np.log((seen + smoothing) / (expected + smoothing)).sum(1) / (len(sides) + DOUBT)

    def insult_fit(self, uses: Sequence[Use]) -> float:
        """Whether it stands where the lexicon's words do, as after 个 or 群."""
        return float(self.fit([KNOWN], uses, KNOWN_SMOOTHING)[0])
