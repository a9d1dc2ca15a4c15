"""Rebuild the filter's trigrams and gate: `python -m recipes.gate --data DIR`."""

import random
from pathlib import Path
from typing import Annotated

import typer

from recipes.gate.dataset import Corpus, all_examples
from recipes.gate.network import write_gate


def main(data: Annotated[Path, typer.Option()]) -> None:
    rng = random.Random(0)
    corpus = Corpus(data)
    corpus.write_tables()  # first, since cloaking reads their frequencies
    write_gate(list(all_examples(data, corpus, rng)))


if __name__ == "__main__":
    typer.run(main)
