"""The text that the filter learns from."""

import json
import random
from pathlib import Path

import numpy as np
import rjieba

from lexicons.lexicon import Lexicon
from pipeline.filtering.judge import Rewrite
from pipeline.filtering.spans import restore, spans_of
from pipeline.matching.matcher import Matcher
from pipeline.text.cloaks import Cloaks, spellings
from pipeline.text.words import in_dictionary, word_edges
from recipes.data import chinese_training_text, table, template_rows, written_rows
from recipes.labelled import cold, swsr

CALM, ARGUMENT, ABUSE = range(3)


def written(language: str, frames: bool = False) -> list[tuple[str, str]]:
    """The (label, text) rows written for this project: those with slots, or those without."""
    rows = written_rows(language) + [row for row in template_rows(language) if "label" in row]
    return [(row["label"], row["text"]) for row in rows if ("{" in row["text"]) == frames]


def english(data: Path) -> list[tuple[str, int]]:
    """Mostly harmless posts, since the toxic ones are full of misspellings that are real cloaks."""
    folder = data / "train/hatexplain"
    posts = json.loads((folder / "dataset.json").read_bytes())
    training = (posts[key] for key in json.loads((folder / "post_id_divisions.json").read_bytes())["train"])
    harmless = (post for post in training if all(each["label"] == "normal" for each in post["annotators"]))
    tweets = [row["tweet"] for row in table(data / "train/davidson/labeled_data.csv") if row["class"] == "2"]
    ours = [text for _, text in written("en")] * 3
    return [
        (text, ARGUMENT) for text in (*(" ".join(post["post_tokens"]) for post in harmless), *tweets, *ours)
    ]


def chinese(data: Path, lexicon: Lexicon) -> list[tuple[str, int]]:
    """Texts with their heat. Their own aliases are restored, or the trigrams would find 辣鸡 fluent."""
    toxic = {each.text for each in cold(data, "train") + swsr(data) if each.label != "normal"}
    rows = [
        (text, ABUSE if text in toxic else ARGUMENT if source in ("cold", "swsr") else CALM)
        for source, texts in chinese_training_text(data).items()
        for text in texts
    ]
    rows += [(text, CALM if label == "normal" else ABUSE) for label, text in written("zh")]
    aliases = Matcher(lexicon, Cloaks({}, {"alias": spellings.aliases}, gaps=False))
    return [(_without_aliases(text, heat, aliases), heat) for text, heat in rows]


def _without_aliases(text: str, heat: int, aliases: Matcher) -> str:
    found: list[Rewrite] = []
    for each in sorted(aliases.candidates(text)[0], key=lambda each: (each.start, -each.end)):
        if each.tricks and (not found or found[-1].candidate.end <= each.start):
            surface = text[each.start : each.end]
            meant = heat == ABUSE or not in_dictionary(surface)
            if surface.isascii() or (meant and {each.start, each.end} <= word_edges(text)):
                found.append(Rewrite(each, 1))
    return restore(text, spans_of(text, found, ()))


def short_insults(lexicon: Lexicon, rng: random.Random, count: int) -> list[tuple[str, int]]:
    """The commonest abuse is a few words at one person, and the public sets hold almost none."""
    frames = [
        text for label, text in written("zh", frames=True) if label == "offensive" and "{group}" not in text
    ]
    insults = [entry for entry in lexicon.entries if entry.category == "insult" and not entry.word.isascii()]
    words = rng.choices(insults, [4 if entry.aliases else 1 for entry in insults], k=count)
    return [
        (rng.choice([*frames, *["{insult}"] * 4]).replace("{insult}", entry.word), ABUSE) for entry in words
    ]


def name_characters(texts: list[str]) -> np.ndarray:
    """The code points of the Han characters in people's names, once for each distinct name."""
    names = {word for text in texts for word, tag in rjieba.tag(text) if tag.startswith("nr")}
    return np.array([ord(character) for name in sorted(names) for character in name], np.uint32)
