"""The text that the filter learns from."""

import random
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

import emoji
import numpy as np
import rjieba

from lexicons.lexicon import Lexicon
from pipeline.text.reading import read
from pipeline.text.vocabulary import english
from pipeline.text.words import is_english, segments
from pipeline.training.cloaking import disguise
from recipes.data import chinese_training_text, template_rows, training_rows, written_rows
from recipes.labelled import cold, swsr

ENGLISH_SETS = "goemotions", "wikipedia_talk", "toxic_spans", "edos", "measuring_hate"
FORMAL_SETS = "snownlp", "kdconv"  # plentiful, and unlike comments
FULL_OF_DISGUISES = "homophone-slang"  # most of them of words that no list holds
PLAIN_SENSES = "senses"  # its harmless rows mean every word as it is written
FRAMES = "frames"  # short insults, filled in from templates
COMMON_WORDS = 3000

_CLAUSE = re.compile(r"\w+")


class Tone(Enum):
    LITERAL = "harmless, and without a disguise"
    CALM = "harmless"
    ARGUMENT = "from a quarrel, or not labelled"
    PREJUDICE = "labelled toxic in a public set, which is mostly about groups"
    ABUSE = "abuse"


HOSTILITY = {Tone.LITERAL: 0, Tone.CALM: 0, Tone.ARGUMENT: 1, Tone.PREJUDICE: 2, Tone.ABUSE: 2.5}


class Text(NamedTuple):
    text: str
    tone: Tone
    source: str = ""

    @property
    def is_harmless(self) -> bool:
        return not HOSTILITY[self.tone]


def _written(language: str) -> Iterator[Text]:
    for row in written_rows(language):
        harmless = Tone.LITERAL if row["file"] == PLAIN_SENSES else Tone.CALM
        yield Text(row["text"], harmless if row["label"] == "normal" else Tone.ABUSE, row["file"])


def _as_read(texts: Iterable[Text]) -> list[Text]:
    return [each._replace(text=text) for each in texts if (text := read(each.text).text.strip())]


def chinese(data: Path) -> list[Text]:
    toxic = {each.text for each in cold(data, "train") + swsr(data) if each.label != "normal"}
    tones = {"cold": Tone.ARGUMENT, "swsr": Tone.ARGUMENT, "chbias": Tone.ARGUMENT, "zuanbot": Tone.ABUSE}
    sources = chinese_training_text(data)
    for name in "bilibot", "chbias", "zuanbot":
        sources[name] = [row["text"] for row in training_rows(data, name)]
    public = (
        Text(text, Tone.PREJUDICE if text in toxic else tones.get(source, Tone.CALM), source)
        for source, texts in sources.items()
        for text in texts
    )
    return _as_read([*public, *_written("zh")])


def odd_english(data: Path) -> list[Text]:
    """Each token that is no dictionary word, once, after the word before it. The rest holds no candidate."""
    pairs: dict[str, str] = {}
    for name in ENGLISH_SETS:
        for row in training_rows(data, name):
            tokens = row["text"].split()
            for before, token in zip(["", *tokens], tokens, strict=False):
                pairs.setdefault(token.lower().strip(".,!?\"'():;"), f"{before} {token}")
    odd = (pair for token, pair in pairs.items() if len(token) < 16 and not is_english(token))
    return _as_read(Text(pair, Tone.ARGUMENT, "english") for pair in odd)


def harmless_english(lexicon: Lexicon, rng: random.Random) -> list[Text]:
    """What resembles a disguise by chance: typos of common words, names, and model numbers."""
    listed = tuple(entry.word[:4] for entry in lexicon.entries if entry.word.isascii())
    words = [word for word in english() if word.isalpha() and len(word) > 2 and not word.startswith(listed)]
    typos = [
        disguise(word, kind, rng)
        for word in words[:COMMON_WORDS]
        for kind in ("omission", "omission", "swap", "repeat")
    ]
    names = [rng.choice((word, word.title(), word.upper())) for word in words if not is_english(word)]
    models = [f"{letter}{number}" for letter in ascii_uppercase for number in range(100)]
    return [Text(text, Tone.CALM, "english") for text in (*typos, *names, *models)]


def fragments(texts: Iterable[Text], rng: random.Random) -> list[Text]:
    """A clause or a few words of each text. Comments are often that short, and the training text seldom."""
    found = []
    for each in texts:
        words = segments(rng.choice(_CLAUSE.findall(each.text) or [each.text]))
        count = rng.randint(2, 4)
        found.append(each._replace(text="".join(rng.choice((words[:count], words[-count:])))))
    return found


def lone_emoji(rng: random.Random) -> list[Text]:
    signs = [sign for sign in emoji.EMOJI_DATA if len(sign) == 1]
    return [Text(sign * rng.choice((1, 1, 2, 3)), Tone.CALM, "emoji") for sign in signs]


def short_insults(lexicon: Lexicon, language: str, rng: random.Random, count: int) -> list[Text]:
    """The commonest abuse is a few words at one person, and the public sets hold almost none."""
    frames = [
        row["text"]
        for row in template_rows(language)
        if row.get("label") == "offensive" and re.findall(r"{\w+}", row["text"]) == ["{insult}"]
    ]
    entries = [entry for entry in lexicon.entries if entry.word.isascii() == (language == "en")]
    if language == "zh":  # English words are judged without their context, so any word fits any frame
        entries = [entry for entry in entries if entry.category == "insult"]
    words = rng.choices(entries, [4 if entry.aliases else 1 for entry in entries], k=count)
    return [
        Text(rng.choice([*frames, *["{insult}"] * 4]).replace("{insult}", entry.word), Tone.ABUSE, FRAMES)
        for entry in words
    ]


def name_characters(texts: list[str]) -> np.ndarray:
    """The code points of the Han characters in people's names, once for each distinct name."""
    names = {word for text in texts for word, tag in rjieba.tag(text) if tag.startswith("nr")}
    return np.array([ord(character) for name in sorted(names) for character in name], np.uint32)
