"""Examples for the gate: training text with its own disguises marked, and more made on purpose."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import emoji
import numpy as np

from lexicons.lexicon import NEUTRAL, Entry, Lexicon
from pipeline.filtering.candidates import candidate_sets_of
from pipeline.filtering.features import Question
from pipeline.matching.matcher import Matcher
from pipeline.records import Candidate
from pipeline.text.cloaks import EVERY, Cloaks
from pipeline.text.folding import fold
from pipeline.text.language import HAN
from pipeline.text.sounds import dialect_forms, readings
from pipeline.text.vocabulary import RARE, word_frequency
from pipeline.text.words import in_dictionary, segments
from pipeline.training.cloaking import ENGLISH_KINDS, cloak_words, disguise
from recipes.gate.disguises import Disguise, MarkedText
from recipes.gate.text import Text

KIND_SHARES = {
    "homophone": 60, "pinyin": 7, "initials": 4, "read_aloud": 2, "emoji": 8, "split": 4, "lookalike": 4,
    "swap": 3, "noise": 8, "repeat": 2,
}  # fmt: skip
DECORATIONS = (
    *"😂🤣😭🐶🐷🐮🍺🔥👍🌹🙏🐔🌿💩🤡💀🍉🌞👻👊🐴🐵🦐🍋🐟⭐ ~24", "10", "666", "ok", "pk", "yyds",
)  # fmt: skip
EMOJI = [sign for sign in emoji.EMOJI_DATA if len(sign) == 1]
NICKNAMES = ("{0}{0}", "小{0}", "老{0}", "阿{0}", "{0}哥", "{0}姐", "{0}宝", "{0}总", "{0}{1}", "{0}{1}{2}")


class GateExample(NamedTuple):
    question: Question
    is_real: bool
    is_made: bool  # whether the candidate touches a disguise that was made on purpose
    row: Text


@dataclass
class Cloaked:
    """A text, and what each of its characters means."""

    text: str = ""
    truth: list[str] = field(default_factory=list)
    uneven: list[Disguise] = field(default_factory=list)  # not as long as their words
    made: set[int] = field(default_factory=set)
    unsure: set[int] = field(default_factory=set)

    def add(self, written: str, meant: str) -> range:
        places = range(len(self.text), len(self.text) + len(written))
        if len(written) == len(meant):
            self.truth += fold(meant)
        else:
            self.uneven.append(Disguise(places.start, places.stop, meant))
            self.truth += [meant, *[""] * (len(written) - 1)]
        self.text += written
        return places

    def hides(self, candidate: Candidate) -> bool:
        start, end, word = candidate[:3]
        inside = (first <= start and end <= last and word in meant for first, last, meant in self.uneven)
        return "".join(self.truth[start:end]) == word or any(inside)


class Cloaker:
    def __init__(self, vocabulary: Counter[str], name_characters: str, rng: random.Random) -> None:
        self._name_characters = name_characters
        self._rng = rng
        self._vocabulary = vocabulary
        self._by_sound = defaultdict(list)
        for word in vocabulary:
            if len(word) > 1 and all(map(readings, word)):
                self._by_sound[tuple(readings(character)[0] for character in word)].append(word)

    def _real_word_like(self, word: str) -> str | None:
        """What a pinyin keyboard offers first is a real word of the same sound."""
        sounds = [readings(character)[0] if readings(character) else "-" for character in word]
        if self._rng.random() < 0.25:
            at = self._rng.randrange(len(sounds))
            sounds[at] = self._rng.choice(sorted(dialect_forms(sounds[at])))
        others = [other for other in self._by_sound.get(tuple(sounds), ()) if other != word]
        return (
            self._rng.choices(others, [self._vocabulary[each] ** 0.3 for each in others])[0]
            if others
            else None
        )

    def cloak(self, entry: Entry) -> str:
        rng, word = self._rng, entry.word
        if entry.aliases and rng.random() < 0.35:
            return rng.choice(entry.aliases)
        kinds = dict.fromkeys(ENGLISH_KINDS, 1) if word.isascii() else KIND_SHARES
        kind, other_kind = rng.choices(list(kinds), list(kinds.values()), k=2)
        if kind == "homophone" and rng.random() < 0.4 and (real := self._real_word_like(word)):
            return real
        if len(word) > 1 and rng.random() < 0.15:
            cut = rng.randrange(1, len(word))
            if other_kind == "noise":
                return disguise(disguise(word, kind, rng), "noise", rng)
            return disguise(word[:cut], kind, rng) + disguise(word[cut:], other_kind, rng)
        surface = disguise(word, kind, rng)
        # A dropped letter may leave a name: tron is a film.
        return word if word.isascii() and word_frequency(surface, "en") > RARE - 1 else surface

    def in_place_of_a_word(self, text: str, stranger: str) -> str:
        words = segments(text)
        words[self._rng.randrange(len(words))] = stranger
        return "".join(words)

    def distract(self, text: str) -> str:
        """Harmless oddness: nicknames, emoji, numbers, spacing, and disguised words that no list holds."""
        rng, roll = self._rng, self._rng.random()
        if roll > 0.75 and not text.isascii():
            name = rng.choice(NICKNAMES).format(*rng.choices(self._name_characters, k=3))
            pronouns = [each for each in "他她你我" if each in text]
            return text.replace(rng.choice(pronouns), name, 1) if pronouns else name + text
        if roll < 0.08:
            kinds = ENGLISH_KINDS if text.isascii() else list(KIND_SHARES)
            return cloak_words(text, rng, rng.choice(kinds), 0.15)
        if roll < 0.25:
            breaks = [at for at, character in enumerate(text) if character in "，。！？ "]
            at = rng.choice([len(text), *breaks])
            decoration = rng.choice(rng.choice((DECORATIONS, EMOJI))) * rng.choice((1, 1, 2, 3))
            return text[:at] + decoration + text[at + rng.randrange(2) :]
        return " ".join(text) if roll < 0.26 and not text.isascii() else text


class ExampleMaker:
    def __init__(self, lexicon: Lexicon, cloaker: Cloaker, rng: random.Random) -> None:
        self.matcher = Matcher(lexicon, EVERY)
        self._open_words = Matcher(lexicon, Cloaks({}, {}, gaps=False))
        self._cloaker, self._rng = cloaker, rng
        self._entries = {entry.word: entry for entry in lexicon.entries}
        self._abuse = defaultdict(list)
        for entry in lexicon.entries:
            if entry.category != NEUTRAL:
                self._abuse[entry.word.isascii()].append(entry)
        aliases = (alias for entry in lexicon.entries for alias in entry.aliases)
        self._aliases = [
            alias for alias in aliases if len(alias) == 2 and HAN.match(alias) and in_dictionary(alias)
        ]

    def as_written(self, marked: MarkedText) -> Cloaked:
        cloaked, text, at = Cloaked(), marked.row.text, 0
        for start, end, word in marked.disguises:
            cloaked.add(text[at:start], text[at:start])
            cloaked.add(text[start:end], word)
            at = end
        cloaked.add(text[at:], text[at:])
        cloaked.unsure = {at for start, end, _ in marked.unsure for at in range(start, end)}
        return cloaked

    def cloaked(self, marked: MarkedText, share: float) -> Cloaked:
        """With about `share` of its listed words disguised, unless it has disguises of its own."""
        if marked.disguises or marked.unsure:
            return self.as_written(marked)
        cloaked, text, at, rng = Cloaked(), marked.row.text, 0, self._rng
        opens = (each for each in self._open_words.candidates(text)[0] if not each.tricks)
        for found in sorted(opens, key=lambda each: (each.start, -each.end)):
            entry = self._entries[found.word]
            if found.start < at or rng.random() > (share / 2 if entry.category == NEUTRAL else share):
                continue
            # Users bring slang that the trigrams have never seen, so put rare words where common ones stood.
            if entry.category != NEUTRAL and len(entry.word) > 1 and rng.random() < 0.3:
                entry = rng.choice(self._abuse[entry.word.isascii()])
            cloaked.add(text[at : found.start], text[at : found.start])
            cloaked.made.update(cloaked.add(self._cloaker.cloak(entry), entry.word))
            at = found.end
        rest = text[at:] if at else self._distracted(marked.row)
        cloaked.add(rest, rest)
        return cloaked

    def _distracted(self, row: Text) -> str:
        if row.is_harmless and self._aliases and self._rng.random() < 0.001:
            # In a review or a chat, an alias that is a word may be meant as written: a dish or a trade.
            return self._cloaker.in_place_of_a_word(row.text, self._rng.choice(self._aliases))
        return self._cloaker.distract(row.text)

    def examples(self, texts: Iterable[tuple[Text, Cloaked]], hostility: np.ndarray) -> Iterator[GateExample]:
        for row, cloaked in texts:
            candidates, _ = self.matcher.candidates(cloaked.text)
            (candidate_set,) = candidate_sets_of([(cloaked.text, candidates)], hostility)
            is_distracted = cloaked.text != row.text and not cloaked.made
            for scored in candidate_set.scored:
                candidate = scored.candidate
                places = range(candidate.start, candidate.end)
                # Distraction may hide a listed word by chance.
                if cloaked.unsure.isdisjoint(places) and not (is_distracted and candidate.word in row.text):
                    is_made = not cloaked.made.isdisjoint(places)
                    yield GateExample(candidate_set.question(scored), cloaked.hides(candidate), is_made, row)
