"""The `paper` profile against the paper's published outputs: `python -m benchmarks.paper --data DIR`."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.results import publish
from benchmarks.unveiling import loaded, unveiled
from pipeline.training.unveiling_metrics import TRIMMED
from recipes.data import c2tu, c2tu_lexicon


def main(data: Annotated[Path, typer.Option()], rows: int = 300) -> None:
    stages = loaded("paper", c2tu_lexicon(data, "ToxicloakCN"))
    cloaked, published = (c2tu(data, "ToxicloakCN", part)[:rows] for part in ("key", "dn_bert-m"))
    pairs = zip(unveiled(stages, cloaked), published, strict=True)
    same = sum(record.unveiled.strip(TRIMMED) == text.strip(TRIMMED) for record, text in pairs)
    tokens = f"{stages.filter.tokens_read // len(cloaked):,}"
    publish("paper", ["rows compared", "rows that agree", "tokens a row"], [(len(cloaked), same, tokens)])


if __name__ == "__main__":
    typer.run(main)
