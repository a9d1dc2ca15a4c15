"""The model-labelled rows under written/, and rows made from the bundled lexicon."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import regex

from lexicons.lexicon import NEUTRAL, Entry, Lexicon
from pipeline.classifying.examples import Example
from pipeline.text.language import language_of
from recipes.data import template_rows, written_rows
from recipes.mixing import fresh_copies

GROUP = "group"  # the slot
GROUPS_DOMAIN = "*"
FILLINGS = 6  # of each frame
WORDS_A_FILLING = 4  # and one more for so many words that its other slots offer
NOT_JUDGED = "?"
_SLOT = regex.compile(r"\{(\w+)\}")


def harms_of(row: dict[str, str]) -> tuple[str, ...] | None:
    return None if row["harms"] == NOT_JUDGED else tuple(filter(None, row["harms"].split(",")))


def example_of(row: dict[str, str]) -> Example:
    return Example(row["text"], (row["label"],), row["domain"], harms=harms_of(row))


@dataclass(frozen=True)
class Authored:
    language: str
    lexicon: Lexicon

    def entries(self) -> list[Entry]:
        return [entry for entry in self.lexicon.entries if language_of(entry.word) == self.language]

    def _abuse(self) -> list[Entry]:
        return [entry for entry in self.entries() if entry.severity >= 2 and not entry.ordinary]

    def plain(self) -> list[Example]:
        return [example_of(row) for row in written_rows(self.language)]

    def fillers(self, slot: str) -> list[tuple[str, str]]:
        """(domain, text) pairs."""
        rows = template_rows(self.language)
        return [(row["domain"], row["text"]) for row in rows if row.get("slot") == slot]

    def words(self, slot: str) -> list[str]:
        return [word for _, word in self.fillers(slot)]

    def group_names(self) -> list[str]:
        listed = [entry.word for entry in self.entries() if entry.category == NEUTRAL]
        return listed + self.words(GROUP)

    def frames(self) -> list[Example]:
        rows = template_rows(self.language)
        return [Example(row["text"], (row["label"],), row["domain"]) for row in rows if "label" in row]

    def filled_frames(self, group: str | None = None) -> list[Example]:
        """With `group`, the same sentences, all about that group."""
        slots = {slot for frame in self.frames() for slot in _SLOT.findall(frame.text)}
        fillers = {slot: self.fillers(slot) for slot in slots}
        if group:
            fillers[GROUP] = [("general", group)]

        def times(frame: Example) -> int:
            words = sum(len(fillers[slot]) for slot in set(_SLOT.findall(frame.text)) - {GROUP})
            return FILLINGS + words // WORDS_A_FILLING

        return [_filled(frame, fillers, time) for frame in self.frames() for time in range(times(frame))]

    def lexicon_rows(self, times: int) -> list[Example]:
        """Abusive words alone and in the offensive frames; group names and allowed phrases alone."""
        frames = [
            each.text for each in self.frames() if each.label == "offensive" and "{insult}" in each.text
        ]
        examples = []
        for entry in self._abuse():
            rng = random.Random(entry.word)
            chosen = rng.sample(frames, times) if entry.category in ("insult", "slur") else []
            texts = [frame.replace("{insult}", entry.word) for frame in ["{insult}", *chosen]]
            if entry.category in ("insult", "slur", "threat") or entry.severity == 3:
                examples += [
                    Example(text, (_label(entry),), entry.domain, copy_of=entry.word) for text in texts
                ]
        names = [(entry.domain, entry.word) for entry in self.entries() if entry.category == NEUTRAL]
        examples += [Example(name, ("normal",), domain) for domain, name in names + self.fillers(GROUP)]
        allowed = [phrase for phrase in self.lexicon.allowed if language_of(phrase) == self.language]
        return examples + [Example(phrase, ("normal",), "general") for phrase in allowed]

    def mentioning_groups(
        self, harmless: Sequence[Example], people: regex.Pattern[str], epochs: int
    ) -> list[Example]:
        """Harmless text with a group in place of a pronoun. In the public sets, groups come with abuse."""
        groups = self.words(GROUP)

        def mention(text: str, rng: random.Random) -> str:
            return people.sub(rng.choice(groups), text, count=1)

        mentions = fresh_copies(harmless, mention, epochs)
        return [replace(each, votes=("normal",), domain=None) for each in mentions if each.label == "normal"]

    def without_abuse(self, examples: Sequence[Example]) -> list[Example]:
        """Drops the rows that are only assumed to be harmless, and hold an abusive word."""
        words = [entry.word for entry in self._abuse() if entry.category in ("insult", "slur", "threat")]
        abusive = regex.compile(r"(?<![a-z])\L<words>(?![a-z])", words=words)
        return [
            each
            for each in examples
            if each.label != "normal" or each.harms is not None or not abusive.search(each.text.lower())
        ]


def _label(entry: Entry) -> str:
    """Slurs on women and the disabled are mostly thrown at one person, whatever their group."""
    return (
        "hate" if entry.category == "slur" and entry.domain not in ("gender", "disability") else "offensive"
    )


def _filled(frame: Example, fillers: dict[str, list[tuple[str, str]]], time: int) -> Example:
    text, domain = frame.text, frame.domain
    for slot in dict.fromkeys(_SLOT.findall(text)):
        rng = random.Random(f"{frame.text}{slot}{time}")
        # Domains are drawn evenly, since the public sets hold little beyond race, gender and region.
        chosen = rng.choice(sorted({each for each, _ in fillers[slot]}))
        text = text.replace(
            f"{{{slot}}}", rng.choice([word for each, word in fillers[slot] if each == chosen])
        )
        if domain == GROUPS_DOMAIN and chosen != "general":
            domain = chosen
    return Example(text, frame.votes, None if domain == GROUPS_DOMAIN else domain, copy_of=frame.text)
