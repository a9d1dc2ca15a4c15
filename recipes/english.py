"""The English model's data and plan."""

import html
import random
import sys
from pathlib import Path

import regex

from pipeline.classifying.examples import TOXIC, Example
from pipeline.classifying.options import DEFAULT_ENCODERS, Plan, Schedule, Tuning
from pipeline.text.syllables import common_syllables
from recipes import labelled
from recipes.authored import Authored
from recipes.data import training_rows
from recipes.identities import english_introductions, with_identities
from recipes.mixing import compact_only, copies, drawn, favouring_kindness, in_epoch, padded, weighed
from recipes.not_hate import NotHateSorter

TUNING = Schedule(epochs=1, batch_size=32, learning_rate=3e-3, infusion=0.05)
PLAN = Plan(
    language="en",
    encoder=DEFAULT_ENCODERS["en"],
    schedule=Schedule(epochs=3, infusion=0.05),
    encoder_characters=1_000_000,
    tuning=Tuning(characters=10_000_000, schedule=TUNING),
    held_out=0.02,
    unsure=(0.05, 1.0),  # even where abuse is certain, the encoder helps to tell hate from offence
)
PROVENANCE = [
    "Its data: HateXplain's training split, Davidson et al.'s tweets and DynaHate (MIT); Measuring Hate "
    "Speech, HatemojiBuild and ConvAbuse (CC BY 4.0); EDOS and Toxic Spans (CC0); Wikipedia talk pages and "
    "GoEmotions (Apache-2.0); this project's model-labelled rows; and misspelt and padded copies. The public "
    "sets keep their authors' labels, but abuse that they only call not hateful is left out or "
    "model-labelled. Davidson's labels are known to over-flag African-American English.",
    "Six numbers that blend its members were then fitted on rows of HateCheck, Surge's toxicity set "
    "and talk-page comments that it had not seen.",
    "`python -m recipes.build en` rebuilds it, and `docs/benchmarks.md` has its scores.",
]
_PEOPLE = regex.compile(
    r"\b(?:we|they|you|them|us|people|everyone|friends|fans|kids|guys)\b(?!['’])", regex.I
)
LONGEST = 400  # characters; longer rows cost more than they teach
LEARNED_TALK = 8_000
ENCODED_CHAT = 25_000  # the rest only shows the compact members more harmless words
_FURNITURE = regex.compile(r"\[(?:USER|URL|NAME|RELIGION)\]|@user|\bURL\b|https?://\S+")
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


def _public(data: Path, name: str, column: str | None = None, label: str = "normal") -> list[Example]:
    """`label` is what a 1 under `column` means, or what every row is taken for if there is no such column."""
    texts = (
        (" ".join(_FURNITURE.sub("", html.unescape(row["text"])).split()), column and row[column] == "0")
        for row in training_rows(data, name)
    )
    return [Example(text, ("normal" if no else label,)) for text, no in texts if 0 < len(text) <= LONGEST]


def _talk(data: Path) -> tuple[list[Example], list[Example]]:
    """Talk-page comments to learn from, and the rest."""
    rows = drawn(_public(data, "wikipedia_talk", "toxic", "offensive"), sys.maxsize)
    return rows[:LEARNED_TALK], rows[LEARNED_TALK:]


def unlearned_talk(data: Path) -> list[Example]:
    """Harmless comments that the model has not seen. No measuring set holds everyday English."""
    return [each for each in _talk(data)[1] if each.label == "normal"]


def sources(data: Path, authored: Authored) -> dict[str, list[Example]]:
    tweets = labelled.davidson(data)
    harmless = [each for each in tweets if each.label == "normal"]
    abusive = drawn((each for each in tweets if each.label == "offensive"), 1_500)
    talk, _ = _talk(data)
    all_chat = authored.without_abuse(drawn(_public(data, "goemotions"), sys.maxsize))
    chat = all_chat[:ENCODED_CHAT]
    convabuse = _public(data, "convabuse", "abusive", "offensive")
    written = authored.plain()
    made = authored.filled_frames() + authored.lexicon_rows(2)
    # In the next sets a 0 only rules out hate or sexism.
    sorter = NotHateSorter(talk + chat + convabuse + written + made, authored.group_names())
    measuring = authored.without_abuse(sorter.sorted(_public(data, "measuring_hate", "hate", "hate")))
    sexism = authored.without_abuse(_public(data, "edos", "sexist", TOXIC))
    dynahate = sorter.sorted(_public(data, "dynahate", "hate", "hate"))
    hatemoji = sorter.sorted(_public(data, "hatemoji", "hate", "hate"))
    padding = [each.text for each in chat]
    identities = authored.words("identity")
    described = english_introductions(identities)
    described += with_identities(all_chat, identities, PLAN.schedule.epochs)

    def misspelt(epoch: int) -> list[Example]:
        salt = f"misspelt {epoch}"
        rows = drawn(written + made, 3_000, salt) + drawn(dynahate, 1_500, salt) + drawn(chat, 1_500, salt)
        return in_epoch(copies(rows, _misspelt, salt), epoch)

    return {
        # The encoder is fair without these, and they would take much of its time.
        "mentions": weighed(
            compact_only(authored.mentioning_groups(chat + talk, _PEOPLE, PLAN.schedule.epochs)), 2
        ),
        "identities": weighed(compact_only(described), 2),
        "hatexplain": weighed(labelled.hatexplain(data, "train"), 0.4),
        "davidson": weighed(harmless + abusive + [each for each in tweets if each.label == "hate"], 0.5),
        "dynahate": weighed(dynahate, 0.8),
        "hatemoji": hatemoji,
        "measuring hate": weighed(measuring, 0.7),
        "edos": weighed([each for each in sexism if each.label != "normal"] + drawn(sexism, 2_000), 0.4),
        "toxic spans": _public(data, "toxic_spans", label="offensive"),
        "convabuse": convabuse,
        "wikipedia talk": talk,
        "goemotions": chat + compact_only(all_chat[ENCODED_CHAT:]),
        "written": weighed(written, 2),
        "made": weighed(favouring_kindness(made), 1.4),
        "misspelt": [each for epoch in range(PLAN.schedule.epochs) for each in misspelt(epoch)],
        "padded": padded(drawn(written + made, 1_500, "pad"), padding, " ", 3),
        "not english": _not_english(600),
    }
