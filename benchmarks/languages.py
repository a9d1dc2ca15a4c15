"""Short English comments taken for another language: `python -m benchmarks.languages --data DIR`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.results import publish
from pipeline.text.language import LATIN_WORD, language_of
from pipeline.text.reading import read
from recipes.data import table

MOST_WORDS = 8
SETS = {"GoEmotions": "train/goemotions", "ConvAbuse": "train/convabuse", "Surge": "measure/surge"}


def main(data: Annotated[Path, typer.Option()]) -> None:
    rows = []
    for name, folder in SETS.items():
        texts = (read(row["text"]).text for row in table(data / folder / "rows.csv"))
        found = Counter(
            language_of(text) for text in texts if 0 < len(LATIN_WORD.findall(text)) <= MOST_WORDS
        )
        shares = (f"{found[language] / found.total():.2%}" for language in ("other", "zh"))
        rows.append((name, f"{found.total():,}", *shares))
    publish("languages", ["English set", "short comments", "taken for `other`", "for pinyin"], rows)


if __name__ == "__main__":
    typer.run(main)
