"""The count tables, and the gate's examples as they look under tables that have not seen their text."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save

from lexicons.lexicon import NEUTRAL, Entry, Lexicon
from lexicons.loader import BUNDLED, load_lexicon
from pipeline.filtering.features import Columns, Features
from pipeline.text.folding import fold
from pipeline.text.sounds import readings
from pipeline.text.tables import TRIGRAMS_FILE, shipped_tables
from pipeline.text.trigrams import Trigrams
from pipeline.text.words import segments
from recipes.gate import text as sources
from recipes.gate.disguises import DisguiseMarker, MarkedText
from recipes.gate.examples import Cloaked, Cloaker, ExampleMaker, GateExample
from recipes.gate.hostility import fit_hostility, ngram_counts
from recipes.gate.text import FORMAL_SETS, FULL_OF_DISGUISES, HOSTILITY, Text, Tone
from recipes.gate.trigrams import count_trigrams

FOLDS = 4
CLOAKED_IN_QUARRELS, CLOAKED_ELSEWHERE = 0.9, 0.4  # the share of listed words that get a disguise


class GateSource(NamedTuple):
    """Examples of one kind, measured."""

    kind: str
    examples: list[GateExample]
    columns: Columns


class Corpus:
    """The Chinese training text."""

    def __init__(self, data: Path) -> None:
        self.lexicon = load_lexicon([BUNDLED])
        self.marker = DisguiseMarker(self.lexicon)
        self.marked = list(map(self.marker.mark, sources.chinese(data)))
        self._plain = [each.restored().row for each in self.marked]
        self.names = sources.name_characters([row.text for row in self._plain if row.is_harmless])
        self._is_fluent = np.array(list(map(_is_fluent, self.marked)))
        self._ngram_counts = ngram_counts([row.text for row in self._plain])

    def tables(self, without_fold: int | None = None) -> dict[str, np.ndarray]:
        seen = np.arange(len(self._plain)) % FOLDS != without_fold
        fluent = [self._plain[at].text for at in np.flatnonzero(seen & self._is_fluent)]
        targets = np.array([HOSTILITY[row.tone] for row in self._plain], np.float32)
        hostility = fit_hostility(self._ngram_counts[seen], targets[seen])
        return count_trigrams(fluent, self.names) | {"hostility": hostility}

    def write_tables(self) -> None:
        TRIGRAMS_FILE.write_bytes(save(self.tables()))

    def word_counts(self, harmless: bool) -> Counter[str]:
        texts = (row.text for row in self._plain if row.is_harmless == harmless)
        return Counter(word for text in texts for word in segments(fold(text)))


def _is_fluent(marked: MarkedText) -> bool:
    """Whether, once restored, it is likely to hold no disguise."""
    row = marked.row
    return row.source != FULL_OF_DISGUISES and not (row.tone is Tone.ABUSE and marked.unsure)


def invented_lexicon(hostile: Counter[str], calm: Counter[str], rng: random.Random) -> Lexicon:
    """Words typical of arguments, drawn at random, so that the gate cannot lean on any one list."""
    typical = [
        word for word, count in hostile.items() if count > max(2, 4 * calm[word]) and all(map(readings, word))
    ]
    words = rng.sample([word for word in typical if 1 < len(word) < 5], 1200)
    words += rng.sample([word for word in typical if len(word) == 1 and 15 < hostile[word] < 1500], 20)
    entries = (Entry(word, NEUTRAL if hostile[word] > 150 else "insult") for word in words)
    return Lexicon(tuple(entries), (), "")


def _sample(texts: Iterable[MarkedText], share: float, rng: random.Random) -> list[MarkedText]:
    """Long texts cost the most and are the least like comments, so fewer of them are drawn."""

    def chance(row: Text) -> float:
        return share * min(1, (10 if row.source in FORMAL_SETS else 35) / len(row.text))

    return [each for each in texts if each.disguises or rng.random() < chance(each.row)]


def _part(kind: str, examples: Iterable[GateExample], features: Features) -> GateSource:
    listed = list(examples)
    print(f"{kind}: {len(listed):,} candidates, {sum(each.is_real for each in listed):,} real", flush=True)
    return GateSource(kind, listed, features.measure([each.question for each in listed]))


def _examples(
    maker: ExampleMaker, texts: Sequence[MarkedText], hostility: np.ndarray, cloak: bool = True
) -> Iterator[GateExample]:
    def prepared(marked: MarkedText) -> Cloaked:
        share = CLOAKED_ELSEWHERE if marked.row.is_harmless else CLOAKED_IN_QUARRELS
        return maker.cloaked(marked, share) if cloak else maker.as_written(marked)

    return maker.examples(((each.row, prepared(each)) for each in texts), hostility)


def all_examples(data: Path, corpus: Corpus, rng: random.Random) -> Iterator[GateSource]:
    lexicon, mark = corpus.lexicon, corpus.marker.mark
    hostile, calm = corpus.word_counts(harmless=False), corpus.word_counts(harmless=True)
    cloaker = Cloaker(hostile + calm, "".join(map(chr, corpus.names)), rng)
    bundled = ExampleMaker(lexicon, cloaker, rng)

    features, hostility = Features(shipped_tables().trigrams), shipped_tables().hostility
    english = sources.odd_english(data) + sources.harmless_english(lexicon, rng) + sources.lone_emoji(rng)
    yield _part("english", _examples(bundled, list(map(mark, english)), hostility, cloak=False), features)
    insults = list(map(mark, sources.short_insults(lexicon, "en", rng, 6000)))
    yield _part("english insults", _examples(bundled, insults, hostility), features)

    for number in range(FOLDS):
        tables = corpus.tables(without_fold=number)
        features, hostility = Features(Trigrams(tables)), tables["hostility"]
        unseen = corpus.marked[number::FOLDS]
        texts = _sample(unseen, 1, rng) + list(map(mark, sources.short_insults(lexicon, "zh", rng, 1200)))
        yield _part("bundled", _examples(bundled, texts, hostility), features)
        restored = [each.restored() for each in unseen if _is_fluent(each)]
        short = list(
            map(mark, sources.fragments((each.row for each in restored if each.row.is_harmless), rng))
        )
        yield _part("fragments", _examples(bundled, short, hostility, cloak=False), features)
        invented = ExampleMaker(invented_lexicon(hostile, calm, rng), cloaker, rng)
        texts = [
            each for each in _sample(restored, 0.8, rng) if not each.row.is_harmless or rng.random() < 0.3
        ]
        yield _part("invented", _examples(invented, texts, hostility), features)
