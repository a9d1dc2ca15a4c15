"""`decloak train`, and the options that `adapt` shares with it."""

import shutil
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError

from decloak.cli.labelled import READING, DomainField, LabelField, LabelledFiles, LabelMeanings
from decloak.cli.options import takes
from decloak.cli.status import complain
from decloak.files.labelled import invalid, read_recipe
from decloak.settings import Settings, SettingsError
from pipeline.classifying.examples import Example
from pipeline.classifying.options import DEFAULT_ENCODERS, Architecture, Language, Plan, Schedule
from pipeline.errors import DecloakError
from pipeline.stages import Stages
from pipeline.text.language import language_of

if TYPE_CHECKING:
    from pipeline.classifying.model import Model
    from pipeline.training.trainer import Trainer

SHARED = "profile", "lexicon", "device", "threads", *READING


class Part(StrEnum):
    marks = "marks"
    lstm = "lstm"
    descriptors = "descriptors"
    self_attention = "self-attention"
    ensemble = "ensemble"
    weighting = "weighting"


Output = Annotated[Path, typer.Option(metavar="DIR", help="New folder for the checkpoint.")]
Epochs = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Passes over the data. Default: 3 to train, 6 to adapt."),
]
Seed = Annotated[int | None, typer.Option(min=0, max=2**31 - 1, metavar="N", help="Default: 0.")]
Rehearsal = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="Comments kept in the checkpoint, for adapt to rehearse. Default: 1500."
    ),
]


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _main_language(examples: Sequence[Example]) -> str:
    languages = Counter(language_of(example.text) for example in examples)
    if not (found := [language for language, _ in languages.most_common() if language in DEFAULT_ENCODERS]):
        raise DecloakError("None of the comments is in Chinese or English.")
    return found[0]


def trainer_for(settings: Settings, output: Path) -> "Trainer":
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise SettingsError(f"--output {output} already holds something; name a new folder")
    from pipeline.runtime.devices import pick_device
    from pipeline.training.trainer import Trainer

    stages = Stages(settings.model_copy(update={"profile": "fast"}))
    work = output.resolve().with_name(f"{output.resolve().name}.partial")
    return Trainer(stages.unveil, pick_device(settings.device, settings.threads), work)


def _deliver(model: "Model", trainer: "Trainer", output: Path) -> None:
    from pipeline.training.saving import save_model

    save_model(model, trainer.work / "checkpoint")
    (trainer.work / "checkpoint").replace(output.resolve())
    shutil.rmtree(trainer.work)
    complain(f"{model.history[-1]} Use it with --model {output}")


def _plan(keys: dict[str, Any], place: object, **tables: dict[str, Any]) -> Plan:
    """A recipe's `keys`, under the options in `tables`."""
    try:
        recipe = Plan.model_validate(keys).model_dump()
        return Plan.model_validate(
            recipe | {name: (recipe[name] or {}) | table for name, table in tables.items() if table}
        )
    except ValidationError as error:
        raise SettingsError(invalid(place, error)) from None


@takes(*SHARED)
def train(
    settings: Settings,
    file: Annotated[Path, typer.Argument(help="Labelled comments as CSV or JSON Lines, or a .toml recipe.")],
    output: Output,
    label_field: LabelField = "label",
    domain_field: DomainField = "domain",
    label: LabelMeanings = None,
    language: Annotated[Language | None, typer.Option(help="Default: that of most comments.")] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_DIR", help="Hugging Face encoder. Default: the shipped model's."),
    ] = None,
    layers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Use only its lowest layers.")
    ] = None,
    trained_layers: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Train the top so many.")
    ] = None,
    infusion: Annotated[
        float | None, typer.Option(min=0, metavar="λ", help="Weight of the lexicon's loss. Default: 0.2.")
    ] = None,
    without: Annotated[list[Part] | None, typer.Option(help="A part to switch off; repeatable.")] = None,
    weighted_loss: Annotated[bool | None, typer.Option(help="Make every class count alike.")] = None,
    upsampling: Annotated[bool | None, typer.Option(help="Repeat the rows of the smaller classes.")] = None,
    epochs: Epochs = None,
    rehearsal: Rehearsal = None,
    seed: Seed = None,
) -> None:
    """Train a Tad model on your own labels. The same command resumes an interrupted run."""
    files = LabelledFiles(settings, label_field, domain_field, label)
    sources, keys = read_recipe(file) if file.suffix.lower() == ".toml" else ([files.source(file)], {})
    examples = files.read(sources)
    keys |= given(language=language, rehearsal=rehearsal) | (
        {"encoder": {"name": encoder}} if encoder else {}
    )
    keys.setdefault("language", _main_language(examples))
    keys.setdefault("encoder", DEFAULT_ENCODERS.get(str(keys["language"])))
    off = {part.name: False for part in without or ()}
    schedule = given(
        infusion=infusion, weighted_loss=weighted_loss, upsampling=upsampling, epochs=epochs, seed=seed
    )
    plan = _plan(
        keys,
        file,
        encoder=given(layers=layers, trained_layers=trained_layers),
        architecture={part: on for part, on in off.items() if part in Architecture.model_fields},
        schedule=schedule | {part: on for part, on in off.items() if part in Schedule.model_fields},
    )
    if not settings.traits.uses_encoders:
        plan = plan.model_copy(update={"encoder": None, "tuning": None})
    trainer = trainer_for(settings, output)
    from pipeline.training import trainer as training

    _deliver(training.train(examples, plan, trainer), trainer, output)
    files.finish()
