"""Rebuilds a shipped model: `python -m benchmarks.recipes.build zh --data DIR --work DIR`."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.recipes import chinese, english
from benchmarks.recipes.authored import Authored
from benchmarks.recipes.calibration import BLENDS
from benchmarks.recipes.mixing import kind_to_groups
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
    model.compact_blend, model.encoded_blend = BLENDS[language]
    # Only our own rows may travel with the package. The kind ones keep an adapted model fair to groups.
    own = sources["written"] + kind_to_groups(sources["made"])
    model.rehearsal = rehearsal_of(own, recipe.PLAN.rehearsal, seed=0)
    model.history += recipe.PROVENANCE
    save_model(model, output or SHIPPED[language])


if __name__ == "__main__":
    typer.run(main)
