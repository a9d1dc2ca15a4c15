"""Planting invented disguises among real comments."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import cycle, islice
from typing import NamedTuple

from lexicons.lexicon import Lexicon
from pipeline.records import Comment
from pipeline.stages import Stages
from pipeline.text.folding import fold
from pipeline.text.sounds import readings
from pipeline.text.trigrams import Trigrams
from pipeline.training.discovery.search import Discovery
from pipeline.training.discovery.tokens import words_of
from pipeline.training.discovery.traffic import observe
from pipeline.training.discovery.vocabulary import PlainWords
from recipes.discovery.inventing import Inventor

TIMES = 10
ENRICHED = 2  # times commoner in abuse than in the traffic, for a word to be worth disguising
LONGEST_CARRIER = 300  # characters
BATCH = 256
COINAGE, DECOY = "coinage", "decoy"  # new words with no reading: in abuse, and anywhere, as a name is


class Plant(NamedTuple):
    surface: str
    word: str
    kind: str
    comments: list[str]


def _words(text: str) -> Iterator[tuple[str, int]]:
    folded = fold(text)
    return ((folded[start:end], start) for start, end, _ in words_of(folded))


class Planter:
    def __init__(self, language: str, traffic: Sequence[str], abuse: Sequence[str], lexicon: Lexicon) -> None:
        self._traffic, self._plain = traffic, PlainWords(lexicon)
        self._all_text = fold("\n".join(traffic))
        self._space = " " if language == "en" else ""

        def suits(word: str) -> bool:
            if language == "en":
                return word.isascii() and word.isalpha() and len(word) > 3
            return 1 < len(word) < 5 and all(map(readings, word))

        usual = Counter(word for text in traffic for word in dict(_words(text)))
        carriers = [text for text in dict.fromkeys(abuse) if len(text) <= LONGEST_CARRIER]
        self._uses: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for text in carriers:
            for word, start in dict(_words(text)).items():
                self._uses[word].append((text, start))
        self._in_abuse = [
            word
            for word, uses in self._uses.items()
            if suits(word)
            and len(uses) >= TIMES
            and len(uses) / len(carriers) > ENRICHED * (usual[word] + 1) / len(traffic)
        ]
        self._insults = list(filter(suits, self._plain.abusive()))

    def plants(self, inventors: Mapping[str, Inventor], count: int, rng: random.Random) -> list[Plant]:
        """The kinds take turns, and no word is disguised twice."""
        plants: dict[str, Plant] = {}
        for kind in islice(cycle(rng.sample(sorted(inventors), len(inventors))), count):
            place = rng.choices([self._in_place, self._in_set_phrases, self._dropped_in], [3, 1, 1])[0]
            if kind in (COINAGE, DECOY):
                place = self._in_place if kind == COINAGE else self._dropped_in
            surface = word = ""
            while not surface or word in plants or not self._is_invented(surface):
                word = rng.choice(self._insults if place == self._dropped_in else self._in_abuse)
                surface = inventors[kind](word, rng) or ""
            plants[word] = Plant(surface, word, kind, place(surface, word, rng))
        return list(plants.values())

    def _is_invented(self, surface: str) -> bool:
        is_word = surface in self._plain.known or surface in self._plain.frequencies
        return not is_word and surface not in self._all_text

    def _in_place(self, surface: str, word: str, rng: random.Random) -> list[str]:
        """Where abusive comments had the word."""
        uses = rng.sample(self._uses[word], TIMES)
        return [text[:start] + surface + text[start + len(word) :] for text, start in uses]

    def _in_set_phrases(self, surface: str, word: str, rng: random.Random) -> list[str]:
        """With the words around it in one, two or three abusive comments, at the end of any ten others."""
        phrases = []
        for text, start in rng.sample(self._uses[word], rng.randint(1, 3)):
            starts = [0, *(at for _, at in _words(text)), len(text)]
            at = starts.index(start, 1)
            first, last = starts[max(at - 2, 0)], starts[min(at + 3, len(starts) - 1)]
            phrases.append(text[first:start] + surface + text[start + len(word) : last])
        return [
            f"{text}{self._space or '，'}{rng.choice(phrases)}" for text in rng.sample(self._traffic, TIMES)
        ]

    def _dropped_in(self, surface: str, _word: str, rng: random.Random) -> list[str]:
        """Anywhere in any comments, so that its neighbours say nothing."""
        comments = []
        for text in rng.sample(self._traffic, TIMES):
            at = rng.choice([0, len(text), *(start for _, start in _words(text))])
            comments.append(self._space.join([text[:at].rstrip(), surface, text[at:]]).strip())
        return comments


def planted(traffic: Sequence[str], plants: Sequence[Plant], rng: random.Random) -> list[str]:
    """As many comments as there were, in a random order."""
    added = [text for plant in plants for text in plant.comments]
    return rng.sample([*traffic[len(added) :], *added], len(traffic))


@contextmanager
def studied(
    texts: Sequence[str], stages: Stages, lexicon: Lexicon, trigrams: Trigrams | None = None
) -> Iterator[Discovery]:
    with closing(Discovery(lexicon, trigrams)) as discovery:
        for start in range(0, len(texts), BATCH):
            verdicts = stages.moderate([Comment("", text) for text in texts[start : start + BATCH]])
            discovery.add([observe(verdict) for verdict in verdicts])
        yield discovery
