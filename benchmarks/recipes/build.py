"""Rebuilds a shipped model: `python -m benchmarks.recipes.build zh --data DIR --work DIR`."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.recipes import chinese, english
from benchmarks.recipes.authored import Authored
from lexicons.loader import BUNDLED, load_lexicon
from pipeline.encoders.devices import pick_device
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.tad.checkpoint import SHIPPED, save_model
from pipeline.tad.options import Language
from pipeline.tad.training import Workshop, rehearsal_of, train

RECIPES = {"zh": chinese, "en": english}


def main(
    language: Language,
    data: Annotated[Path, typer.Option()],
    work: Annotated[Path, typer.Option(help="Keeps the encoder's states, and lets a build resume.")],
    output: Annotated[Path | None, typer.Option(help="Default: the shipped model's folder.")] = None,
) -> None:
    recipe = RECIPES[language]
    sources = recipe.sources(data, Authored(language, load_lexicon([BUNDLED])))
    workshop = Workshop(Stages(PipelineSettings(profile="fast")).unveil, pick_device(), work)
    model = train([example for source in sources.values() for example in source], recipe.PLAN, workshop)
    # Held-out training rows are easier than real traffic, so the recipe has its own blends.
    model.compact_blend, model.encoded_blend = recipe.BLENDS
    # Only our own rows may travel with the package.
    model.rehearsal = rehearsal_of(sources["written"], recipe.PLAN.rehearsal, seed=0)
    model.history += recipe.PROVENANCE
    save_model(model, output or SHIPPED[language])


if __name__ == "__main__":
    typer.run(main)
