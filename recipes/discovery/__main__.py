"""Fit pipeline/training/discovery/weights.json, on train/ and the written rows alone."""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from lexicons.loader import BUNDLED, load_lexicon
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.text.trigrams import Trigrams
from pipeline.training.discovery.scoring import DISGUISE, WEIGHTS_FILE
from pipeline.training.discovery.search import Suspect
from recipes.data import chinese_training_text, lines, table, training_rows, written_rows
from recipes.discovery.fitting import Explained, fit
from recipes.discovery.inventing import INVENTORS, coinage
from recipes.discovery.planting import COINAGE, DECOY, Planter, studied
from recipes.discovery.removing import coined_words, disguises, in_use, remove
from recipes.gate.trigrams import count_trigrams

ROUNDS = 2  # for each language. Each removes its share of the real slang
PLANTS = 120  # a round
FEWEST_USES = 3
LONGEST = 120  # characters, of a sampled Chinese comment
DENSE_FILES = ("homophone-slang", "homophone-sentences")  # no traffic holds so many unlisted disguises
# Model-labelled: slang in this traffic that the lexicon lacks, and so no example of an ordinary word.
UNLISTED = Path(__file__).with_name("unlisted.txt")

Corpus = tuple[list[str], list[str]]  # traffic, and abusive comments to plant in


def _texts(data: Path, name: str, **wanted: str) -> list[str]:
    return [row["text"] for row in training_rows(data, name) if wanted.items() <= row.items()]


def chinese(data: Path, rng: random.Random) -> tuple[Corpus, Trigrams]:
    """With a trigram model that has read none of it, as the shipped one has read none of a user's traffic."""

    def some(texts: Sequence[str], count: int) -> list[str]:
        return rng.sample([text for text in texts if len(text) < LONGEST], count)

    public, insults = chinese_training_text(data), _texts(data, "zuanbot")
    rows = [row for row in written_rows("zh") if row["file"] not in DENSE_FILES]
    written = [row["text"] for row in rows]
    traffic = _texts(data, "bilibot") + some(public["lccc"], 2000) + some(public["swsr"], 2000)
    traffic += some(public["cold"], 1000) + some(insults, 200) + some(written, 3000)
    abuse = some([row["TEXT"] for row in table(data / "train/cold/train.csv") if row["label"] == "1"], 4000)
    abuse += some(insults, 500) + some([row["text"] for row in rows if row["label"] != "normal"], 3000)
    held_out = {*traffic, *abuse, *public["swsr"]}
    rest = [*chain(*public.values()), *_texts(data, "chbias"), *insults, *some(written, 8000)]
    tables = count_trigrams([text for text in rest if text not in held_out], np.zeros(0, int))
    return (traffic, abuse), Trigrams(tables)


def english(data: Path) -> Corpus:
    traffic = _texts(data, "goemotions")[:7000] + _texts(data, "edos")[:2000] + _texts(data, "dynahate")[::40]
    traffic += [row["tweet"] for row in table(data / "train/davidson/labeled_data.csv")][::50]
    return traffic, _texts(data, "edos", sexist="1")[1000:] + _texts(data, "convabuse", abusive="1")


def _explained(suspect: Suspect, word: str | None, otherwise: str | None) -> Explained:
    """As a disguise of `word`, if that is among its readings."""
    words, readings = [each.word for each in suspect.readings], [each.features for each in suspect.readings]
    if word in words:
        return Explained(suspect.features, readings, DISGUISE, words.index(word))
    return Explained(suspect.features, readings, otherwise)


def examples(
    language: str, corpus: Corpus, trigrams: Trigrams, stages: Stages, folder: Path
) -> Iterator[Explained]:
    (traffic, abuse), lexicon, rng = corpus, load_lexicon([BUNDLED]), random.Random(0)
    planter = Planter(language, traffic, abuse, lexicon)
    abusive = [entry for entry in lexicon.entries if entry.severity]
    real = in_use(coined_words(abusive) | disguises(abusive), traffic, FEWEST_USES)
    rng.shuffle(real)
    left_out = {*lines(UNLISTED), *(each.surface for each in real)}
    for number in range(ROUNDS):
        plants = planter.plants(INVENTORS[language] | dict.fromkeys([COINAGE, DECOY], coinage), PLANTS, rng)
        invented = {plant.surface: plant.word for plant in plants if plant.kind != DECOY}
        texts = [*traffic, *(text for plant in plants for text in plant.comments)]
        smaller = remove(real[number::ROUNDS], lexicon, stages, folder / f"{language}-{number}.json")
        removed = dict(real[number::ROUNDS])
        with studied(texts, stages, smaller, trigrams) as discovery:
            for suspect in discovery.suspects():
                if suspect.surface in invented:
                    yield _explained(suspect, invented[suspect.surface], "coinage")
                elif suspect.surface in removed:
                    yield _explained(suspect, removed[suspect.surface], "slang")
                elif suspect.surface not in left_out:
                    yield _explained(suspect, None, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    stages = Stages(PipelineSettings(profile="fast", cache_size=50_000))
    corpus, trigrams = chinese(data, random.Random(0))
    with tempfile.TemporaryDirectory() as folder:
        corpora = {"zh": corpus, "en": english(data)}.items()
        weights = fit([each for pair in corpora for each in examples(*pair, trigrams, stages, Path(folder))])
    WEIGHTS_FILE.write_text(json.dumps({"schema": 2, "weights": weights}, indent=2) + "\n")


if __name__ == "__main__":
    main()
