"""Fit pipeline/training/discovery/weights.json: a softmax over the explanations of each new surface."""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from lexicons.loader import BUNDLED, load_lexicon
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.discovery.evidence import Features
from pipeline.training.discovery.scoring import WEIGHTS_FILE, explanations
from recipes.data import everyday, table
from recipes.discovery.inventing import INVENTORS, coinage
from recipes.discovery.planting import COINAGE, DECOY, Planter, planted, studied

ROUNDS = 2  # for each language
PLANTS = 160  # a round
PENALTY = 0.3


class Explained(NamedTuple):
    options: list[Features]  # the first, with no features, is that it is an ordinary word
    right: int


def corpora(data: Path) -> dict[str, tuple[list[str], list[str]]]:
    """Each language's traffic, and its abusive comments. The benchmark uses other rows."""

    def texts(path: str, column: str = "text", **wanted: str) -> list[str]:
        rows = table(data / path)
        return [row[column] for row in rows if all(row[key] in value for key, value in wanted.items())]

    events = ["measure/events/boy.csv", "measure/events/driver.csv"]
    chinese = everyday(data)[:5000] + [text for event in events for text in texts(event)]
    chinese_abuse = texts("measure/cold/test.csv", "TEXT", label="1") + texts("train/zuanbot/rows.csv")
    chinese_abuse += [text for event in events for text in texts(event, votes="23")]
    english = texts("train/goemotions/rows.csv")[:9000] + texts("train/edos/rows.csv")[:2000]
    english_abuse = texts("train/edos/rows.csv", sexist="1")[1000:] + texts(
        "train/convabuse/rows.csv", abusive="1"
    )
    return {"zh": (chinese, chinese_abuse), "en": (english, english_abuse)}


def choices(data: Path, stages: Stages) -> Iterator[Explained]:
    lexicon, rng = load_lexicon([BUNDLED]), random.Random(0)
    for language, (traffic, abuse) in corpora(data).items():
        traffic = rng.sample(traffic, len(traffic))
        planter = Planter(language, traffic, abuse, lexicon)
        for _ in range(ROUNDS):
            plants = planter.plants(
                INVENTORS[language] | dict.fromkeys([COINAGE, DECOY], coinage), PLANTS, rng
            )
            by_surface = {plant.surface: plant for plant in plants}
            with studied(planted(traffic, plants, rng), stages, lexicon) as discovery:
                for suspect in discovery.suspects():
                    plant, right = by_surface.get(suspect.surface), 0
                    if plant and plant.kind != DECOY:  # one that cannot be read counts as a coinage
                        words = [each.word for each in suspect.readings]
                        right = 2 + words.index(plant.word) if plant.word in words else 1
                    yield Explained([{}, *explanations(suspect.features, suspect.readings)], right)


def fit(examples: Sequence[Explained]) -> dict[str, float]:
    names = sorted({name for each in examples for option in each.options for name in option})
    rows = np.array([[option.get(name, 0) for name in names] for each in examples for option in each.options])
    sizes = np.array([len(each.options) for each in examples])
    starts = sizes.cumsum() - sizes
    right = rows[starts + [each.right for each in examples]].sum(0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = rows @ weights
        totals = np.logaddexp.reduceat(odds, starts)
        expected = np.exp(odds - totals.repeat(sizes)) @ rows
        return (
            totals.sum() - right @ weights + PENALTY * weights @ weights / 2,
            expected - right + PENALTY * weights,
        )

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    stages = Stages(PipelineSettings(profile="fast", cache_size=50_000))
    weights = fit(list(choices(parser.parse_args().data, stages)))
    WEIGHTS_FILE.write_text(json.dumps({"schema": 1, "weights": weights}, indent=2) + "\n")


if __name__ == "__main__":
    main()
