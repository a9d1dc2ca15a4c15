"""The English model's data and plan."""

import random
from pathlib import Path

import regex

from pipeline.classifying.examples import Example
from pipeline.classifying.options import DEFAULT_ENCODERS, Plan, Schedule
from pipeline.text.syllables import common_syllables
from recipes import labelled
from recipes.authored import Authored
from recipes.mixing import compact_only, copies, drawn, kind_to_groups, padded, weighed

PLAN = Plan(
    language="en",
    encoder=DEFAULT_ENCODERS["en"],
    schedule=Schedule(epochs=3, infusion=0.05),
    held_out=0.03,
    unsure=(0.05, 1.0),  # even where abuse is certain, the encoder helps to tell hate from offence
)
PROVENANCE = [
    "Its data: HateXplain's training split and Davidson et al.'s tweets (both MIT), with their annotators' "
    "labels; this project's model-labelled rows; and misspelt and padded copies. Davidson's labels are known "
    "to over-flag African-American English.",
    "The encoder's share of its blend was then chosen on HateXplain's validation split and HateCheck.",
    "`python -m recipes.build en` rebuilds it, and `docs/benchmarks.md` has its scores.",
]
_PEOPLE = regex.compile(
    r"\b(?:we|they|you|them|us|people|everyone|friends|fans|kids|guys)\b(?!['’])", regex.I
)
_LEET = str.maketrans("aeios", "43105")


def _misspelt(text: str, rng: random.Random) -> str:
    words = text.split()
    long = [number for number, word in enumerate(words) if len(word) > 3]
    for number in rng.sample(long, min(len(long), rng.randint(1, 2))):
        word = words[number]
        at = rng.randrange(1, len(word) - 1)
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        words[number] = rng.choice(
            [
                head + tail,
                head + tail[0] + letter + tail[1:],
                head + letter.translate(_LEET) + tail,
                " ".join(word),
                f"{head} {letter}{tail}",
            ]
        )
    if len(words) > 2 and rng.random() < 0.2:
        at = rng.randrange(len(words) - 1)
        words[at : at + 2] = ["".join(words[at : at + 2])]
    return " ".join(words)


def _not_english(count: int) -> list[Example]:
    """Pinyin, initials and model numbers, which reach this model from Chinese comments."""
    rng, sounds = random.Random(0), sorted(common_syllables())

    def word() -> str:
        parts = rng.choices(sounds, k=rng.randint(1, 3))
        return rng.choice(
            [
                "".join(parts),
                " ".join(parts),
                "".join(each[0] for each in parts),
                f"{parts[0]}{rng.randrange(99)}",
            ]
        )

    return [
        Example(" ".join(word() for _ in range(rng.randint(1, 4))), ("normal",), "general")
        for _ in range(count)
    ]


def sources(data: Path, authored: Authored) -> dict[str, list[Example]]:
    tweets = labelled.davidson(data)
    harmless = [each for each in tweets if each.label == "normal"]
    abusive = drawn((each for each in tweets if each.label == "offensive"), 1_500)
    written = authored.plain()
    made = authored.filled_frames(12) + authored.lexicon_rows(2)
    padding = [each.text for each in written if (each.label, each.domain) == ("normal", "general")]
    mild = [each for each in harmless if set(each.votes) == {"normal"}]
    mild += [each for each in written if (each.label, each.domain) == ("normal", "general")]
    return {
        # The encoder is fair without these, and with them it misses more hate.
        "kind": compact_only(kind_to_groups(made) + authored.mentioning_groups(mild, _PEOPLE)),
        "hatexplain": labelled.hatexplain(data, "train"),
        "davidson": weighed(harmless + abusive + [each for each in tweets if each.label == "hate"], 0.5),
        "written": weighed(written, 2),
        "made": weighed(made, 0.7),
        "misspelt": weighed(copies(written + drawn(made, 3_000), _misspelt), 0.5),
        "padded": padded(drawn(written + made, 800, "pad"), padding, ". ", 9),
        "not english": _not_english(600),
    }
