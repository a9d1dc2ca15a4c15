"""Rebuilds a shipped model: `python -m recipes.build zh --data DIR --work DIR`."""

from pathlib import Path
from typing import Annotated

import typer

from lexicons.loader import BUNDLED, load_lexicon
from pipeline.classifying.checkpoint import SHIPPED
from pipeline.classifying.options import Language
from pipeline.runtime.devices import pick_device
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.saving import save_model
from pipeline.training.trainer import Trainer, rehearsal_of, train
from recipes import chinese, english
from recipes.authored import Authored
from recipes.calibration import fit_blends
from recipes.mixing import drawn, is_kind_to_a_group

RECIPES = {"zh": chinese, "en": english}
KIND_ROWS = 4_000  # that the rehearsal rows are drawn from, beside the written ones


def main(
    language: Language,
    data: Annotated[Path, typer.Option()],
    work: Annotated[Path, typer.Option(help="Keeps the encoder's states, and lets a build resume.")],
    output: Annotated[Path | None, typer.Option(help="Default: the shipped model's folder.")] = None,
) -> None:
    recipe = RECIPES[language]
    sources = recipe.sources(data, Authored(language, load_lexicon([BUNDLED])))
    trainer = Trainer(Stages(PipelineSettings(profile="fast")).unveil, pick_device(), work)
    model = train([example for source in sources.values() for example in source], recipe.PLAN, trainer)
    fit_blends(model, data, trainer)
    # Only our own rows may travel with the package. The kind ones keep an adapted model fair to groups.
    own = sources["written"] + drawn(filter(is_kind_to_a_group, sources["made"]), KIND_ROWS)
    model.rehearsal = rehearsal_of(own, recipe.PLAN.rehearsal, seed=0)
    model.history += recipe.PROVENANCE
    save_model(model, output or SHIPPED[language])


if __name__ == "__main__":
    typer.run(main)
