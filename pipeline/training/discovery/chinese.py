"""The Chinese words that a surface resembles: by sound, by shape, in pinyin or by their initials."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from pipeline.text.cloaks import aloud, emojis, homophones, pinyin, shapes
from pipeline.text.sounds import dialect_forms, initial_and_final, readings
from pipeline.text.syllables import LONGEST_SYLLABLE
from pipeline.text.tables import shipped_tables
from pipeline.training.discovery.vocabulary import PlainWords, Resemblance

# The chance that a disguise treats one of its word's characters so, for each piece that it might choose.
KEPT, SAME_SOUND, OTHER_READING, NEAR_SOUND, FAR_SOUND = map(math.log, (0.3, 0.5, 0.05, 0.05, 0.004))
LOOKALIKE, SHARED_PIECE, SWAPPED = map(math.log, (0.005, 0.001, 0.0003))
RAREST_PIECE = math.log(1e-4)  # a rarer character, or sound, is no more telling
# The strength of pieces that are not characters, whose chance the trigram model cannot give.
SPELT_OUT = {"pinyin": 4.5, "initials": 2.2, "read_aloud": 2.5, "emoji": 4.0, "split": 7.0}
RADICAL_USES = 30  # a piece of more characters than this says little about how one looks
ALIKE_INITIALS = (
    "b p",
    "d t",
    "g k h",
    "m n",
    "z zh j",
    "c ch q",
    "s sh x",
    "j q x",
    "z c s",
    "zh ch sh",
    "r y",
)
NUMERALS = "零一二三四五六七八九十"  # a digit for one of these is no disguise

Meanings = dict[str, tuple[float, str]]  # for each character that a piece may stand for, how well and how
_Path = tuple[str, float, tuple[str, ...]]  # the start of a word, its strength, and each piece's cloak
_AS_WRITTEN, _LOOSE_SOUND = "", "loose"
_halves = cache(initial_and_final)


@cache
def _one_letter_apart(first: str, second: str) -> bool:
    def shortened(text: str) -> set[str]:
        return {text, *(text[:at] + text[at + 1 :] for at in range(len(text)))} - {""}

    return not shortened(first).isdisjoint(shortened(second))


def _is_far_sound(first: str, second: str) -> bool:
    (initial, final), (other_initial, other_final) = _halves(first), _halves(second)
    if initial == other_initial:
        return _one_letter_apart(final, other_final)
    is_rhyme = final.removeprefix("i") == other_final.removeprefix("i")
    return is_rhyme and any({initial, other_initial} <= set(group.split()) for group in ALIKE_INITIALS)


def _cores(character: str) -> set[str]:
    return {character, *(piece for way in shapes.split(character) if len(way) == 2 for piece in way)}


class ChineseResemblances:
    def __init__(self, words: PlainWords) -> None:
        self._words = {word for word in words.frequencies if all(map(readings, word))}
        self._following: dict[str, set[str]] = defaultdict(set)  # the characters that continue each prefix
        for prefix in {word[:length] for word in self._words for length in range(1, len(word) + 1)}:
            self._following[prefix[:-1]].add(prefix[-1])
        self._log_frequency = shipped_tables().trigrams.log_frequency
        # The characters that are usually read so, and those that seldom are.
        self._by_sound: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        self._by_core: dict[str, list[str]] = defaultdict(list)
        self._spelt: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._sound_shares: dict[str, float] = defaultdict(float)
        for character in sorted({character for word in self._words for character in word}):
            self._index(character)
        self._meanings = lru_cache(1500)(self._find_meanings)
        self._sounds_like = lru_cache(None)(self._find_sounds_like)

    def _index(self, character: str) -> None:
        sounds = readings(character)[: homophones.LIVING_READINGS]
        self._sound_shares[sounds[0]] += math.exp(self._log_frequency[ord(character)])
        for number, sound in enumerate(sounds):
            self._by_sound[sound][number > 0].append(character)
        for core in _cores(character):
            self._by_core[core].append(character)
        for cloak, pieces in {
            "pinyin": pinyin.in_full(character),
            "initials": pinyin.as_initial(character),
            "read_aloud": set() if character in NUMERALS else aloud.digits_and_letters(character),
            "emoji": emojis.for_character(character),
            "split": shapes.split(character),
            "lookalike": shapes.lookalikes(character),
        }.items():
            for piece in pieces:
                self._spelt[piece].append((character, cloak))

    def __call__(self, surface: str) -> list[Resemblance]:
        found: dict[str, Resemblance] = {}
        for each in (*self._spellings(surface), *self._swaps(surface)):
            if each.word != surface and (each.word not in found or each.strength > found[each.word].strength):
                found[each.word] = each
        return sorted(found.values())  # sets have no fixed order

    def _spellings(self, surface: str) -> Iterator[Resemblance]:
        reached: list[list[_Path]] = [[("", 0.0, ())], *([] for _ in surface)]  # by how much has been read
        for at in range(len(surface)):
            for end in range(at + 1, min(at + LONGEST_SYLLABLE, len(surface)) + 1) if reached[at] else ():
                if end - at == 1 or surface[at:end] in self._spelt:
                    onward = end + surface.startswith(" ", end)
                    reached[onward] += self._extended(reached[at], self._meanings(surface[at:end]))
        for word, strength, cloaks in reached[-1]:
            kinds = {"homophone" if each == _LOOSE_SOUND else each for each in cloaks if each}
            if word in self._words and kinds:
                cloak = kinds.pop() if len(kinds) == 1 else "mixed"
                yield Resemblance(word, strength, cloak, cloaks.count(_LOOSE_SOUND))

    def _extended(self, paths: list[_Path], meanings: Meanings) -> list[_Path]:
        following, characters = self._following, set(meanings)
        return [
            (prefix + character, strength + meanings[character][0], (*cloaks, meanings[character][1]))
            for prefix, strength, cloaks in paths
            if prefix in following
            for character in following[prefix] & characters
        ]

    def _swaps(self, surface: str) -> Iterator[Resemblance]:
        for at in range(len(surface) - 1):
            word = surface[:at] + surface[at + 1] + surface[at] + surface[at + 2 :]
            if word in self._words:
                yield Resemblance(word, SWAPPED + sum(map(self._surprise, word)), "swap", 1)

    def _surprise(self, character: str) -> float:
        return -max(float(self._log_frequency[ord(character)]), RAREST_PIECE)

    def _find_meanings(self, piece: str) -> Meanings:
        meanings: Meanings = {}

        def offer(characters: Iterable[str], strength: float, cloak: str) -> None:
            meaning = strength, cloak
            for character in characters:
                if character not in meanings or strength > meanings[character][0]:
                    meanings[character] = meaning

        for character, cloak in self._spelt.get(piece, ()):
            offer(character, SPELT_OUT.get(cloak) or LOOKALIKE + self._surprise(piece), cloak)
        if len(piece) > 1 or not (sounds := readings(piece)[: homophones.LIVING_READINGS]):
            return meanings
        for number, sound in enumerate(sounds):
            surprise = -math.log(max(self._sound_shares[sound], 5 * math.exp(RAREST_PIECE)))
            for other, chance in self._sounds_like(sound) if number == 0 else [(sound, OTHER_READING)]:
                usually, seldom = self._by_sound.get(other, ((), ()))
                is_close = number == 0 and chance > FAR_SOUND
                offer(usually, chance + surprise, "homophone" if is_close else _LOOSE_SOUND)
                offer(seldom, chance + surprise + OTHER_READING - SAME_SOUND, _LOOSE_SOUND)
        for core in _cores(piece):
            if len(cousins := self._by_core.get(core, ())) <= RADICAL_USES:
                offer(cousins, SHARED_PIECE + self._surprise(piece), "lookalike")
        meanings[piece] = KEPT + self._surprise(piece), _AS_WRITTEN
        return meanings

    def _find_sounds_like(self, sound: str) -> list[tuple[str, float]]:
        def chance(other: str) -> float | None:
            if other == sound:
                return SAME_SOUND
            if sound in dialect_forms(other) or sound in homophones.accent_forms(other):
                return NEAR_SOUND
            return FAR_SOUND if _is_far_sound(sound, other) else None

        return [(other, found) for other in self._by_sound if (found := chance(other)) is not None]
