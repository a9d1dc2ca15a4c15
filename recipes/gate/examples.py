"""Examples for the gate: training text with lexicon words cloaked on purpose, so that the truth is known."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from lexicons.lexicon import NEUTRAL, Entry, Lexicon
from pipeline.filtering.candidates import CandidateSet
from pipeline.filtering.features import Question
from pipeline.matching.matcher import Matcher
from pipeline.records import Candidate
from pipeline.text.cloaks import EVERY
from pipeline.text.sounds import dialect_forms, readings
from pipeline.text.words import segments
from pipeline.training.cloaking import ENGLISH_KINDS, cloak_words, disguise
from recipes.gate.text import CALM

KIND_SHARES = {
    "homophone": 60, "pinyin": 7, "initials": 4, "read_aloud": 2, "emoji": 8, "split": 4, "lookalike": 4,
    "swap": 3, "noise": 8, "repeat": 2,
}  # fmt: skip
DECORATIONS = (
    *"😂🤣😭🐶🐷🐮🍺🔥👍🌹🙏🐔🌿💩🤡💀🍉🌞👻👊🐴🐵🦐🍋🐟⭐ ~24", "10", "666", "ok", "pk", "yyds",
)  # fmt: skip
NICKNAMES = ("{0}{0}", "小{0}", "老{0}", "阿{0}", "{0}哥", "{0}姐", "{0}宝", "{0}总", "{0}{1}", "{0}{1}{2}")


@dataclass
class Cloaked:
    text: str = ""
    truth: str = ""  # as long as the text: the characters meant, where they line up with it
    words: list[tuple[int, int, str]] = field(default_factory=list)  # the cloaks that do not line up

    def add(self, written: str, meant: str) -> None:
        if len(written) != len(meant):
            self.words.append((len(self.text), len(self.text) + len(written), meant))
            meant = "\0" * len(written)
        self.text += written
        self.truth += meant

    def hides(self, candidate: Candidate) -> bool:
        start, end, word = candidate[:3]
        inside = (first <= start and end <= last and word in meant for first, last, meant in self.words)
        return self.truth[start:end] == word or any(inside)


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
        return disguise(word, kind, rng)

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
            return (
                text[:at] + rng.choice(DECORATIONS) * rng.choice((1, 1, 2, 3)) + text[at + rng.randrange(2) :]
            )
        return " ".join(text) if roll < 0.26 and not text.isascii() else text


def examples(
    texts: Sequence[tuple[str, int]],
    lexicon: Lexicon,
    cloaker: Cloaker,
    hostility_weights: np.ndarray,
    rng: random.Random,
) -> Iterator[tuple[Question, bool]]:
    matcher = Matcher(lexicon, EVERY)
    entries = {entry.word: entry for entry in lexicon.entries}
    abuse = defaultdict(list)
    for entry in lexicon.entries:
        if entry.category != NEUTRAL:
            abuse[entry.word.isascii()].append(entry)
    aliases = [
        alias
        for entry in lexicon.entries
        for alias in entry.aliases
        if len(alias) == 2 and not alias.isascii()
    ]
    for text, heat in texts:
        cloaked, at = Cloaked(), 0
        opens = (each for each in matcher.candidates(text)[0] if not each.tricks)
        for found in sorted(opens, key=lambda each: (each.start, -each.end)):
            entry = entries[found.word]
            if found.start < at or rng.random() < (0.5 if entry.category == NEUTRAL else 0.1):
                continue
            # Users bring slang that the trigrams have never seen, so put rare words where common ones stood.
            if entry.category != NEUTRAL and len(entry.word) > 1 and rng.random() < 0.3:
                entry = rng.choice(abuse[entry.word.isascii()])
            cloaked.add(text[at : found.start], text[at : found.start])
            cloaked.add(cloaker.cloak(entry), entry.word)
            at = found.end
        if at:
            rest = text[at:]
        elif heat == CALM and aliases and text and rng.random() < 0.008:
            # In a review or a chat, an alias may be meant as written: a dish, a trade or a name.
            rest = cloaker.in_place_of_a_word(text, rng.choice(aliases))
        else:
            rest = cloaker.distract(text)
        cloaked.add(rest, rest)
        candidate_set = CandidateSet(cloaked.text, matcher.candidates(cloaked.text)[0], hostility_weights)
        for case in candidate_set.cases:
            candidate = case.candidate
            lettered = any(map(str.isascii, cloaked.text[candidate.start : candidate.end]))
            is_alias = "alias" in candidate.tricks and "noise" not in candidate.tricks
            is_real = cloaked.hides(candidate) or (is_alias and lettered)
            # Distraction may hide a listed word by chance.
            if is_real or at or rest == text or candidate.word not in text:
                yield candidate_set.question(case), is_real
