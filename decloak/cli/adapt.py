"""`decloak adapt`."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer
from rich.console import Console

from decloak.cli.labelled import DomainField, LabelField, LabelledFiles, LabelMeanings
from decloak.cli.options import takes
from decloak.cli.status import complain
from decloak.cli.suggest import suggest_comments
from decloak.cli.training import SHARED, Epochs, Rehearsal, Seed, given, trainer_for
from decloak.output.adaptation import print_adaptation
from decloak.review.settings import DATABASE
from decloak.settings import Settings, SettingsError
from pipeline.classifying.examples import Example, tally
from pipeline.classifying.options import ADAPTING
from pipeline.errors import DecloakError
from pipeline.stages import Stages

if TYPE_CHECKING:
    from pipeline.training.checked_adaptation import Findings
    from pipeline.training.review_rate import RatedPolicy

POLICY = "policy.toml"


def _share(text: str) -> float:
    try:
        share = float(text.strip().rstrip("%％")) / (100 if text.strip().endswith(("%", "％")) else 1)
    except ValueError:
        share = 0
    if not 0 < share < 1:
        raise SettingsError(f"--review-rate takes a share, as 0.02 or 2%, and not {text[:40]!r}")
    return share


def _stored(settings: Settings) -> list[Example]:
    from decloak.review.database import open_database
    from decloak.review.examples import stored_examples

    with open_database(settings) as database:
        if not (examples := database.read(stored_examples)):
            raise DecloakError(f"The database {database.name} holds no decision and no allowed comment yet.")
    return examples


def _rated_policy(
    rate: float, traffic: Sequence[Example], findings: dict[str, "Findings"], stages: Stages
) -> "RatedPolicy":
    from pipeline.training.checked_adaptation import moderated
    from pipeline.training.review_rate import policy_for

    known = {each.text: each for own in findings.values() for each in own.on_traffic}
    rest = [each for each in traffic if each.text not in known]
    known |= zip((each.text for each in rest), moderated(rest, stages), strict=True)
    verdicts, weights = [known[each.text] for each in traffic], [each.weight for each in traffic]
    policy = policy_for(rate, verdicts, weights, stages.settings.policy)
    shares = ", ".join(f"{action} {share:.1%}" for action, share in policy.shares.items())
    complain(f"With review from {policy.min_abuse}, {len(traffic):,} held-out comments get: {shares}.")
    if policy.shares["review"] > rate:
        complain(
            f"The policy's other rules, and comments that cannot be assessed, already exceed {rate:.1%}."
        )
    return policy


def _report(findings: dict[str, "Findings"], policy: "RatedPolicy | None", written: bool) -> None:
    report: dict[str, Any] = {
        "models": {language: [asdict(each) for each in own.figures] for language, own in findings.items()},
        "policy": policy and {"min_abuse": policy.min_abuse, "shares": policy.shares},
        "written": written,
    }
    if sys.stdout.isatty():
        print_adaptation(report, Console())
    else:
        typer.echo(orjson.dumps(report))


def _write(
    settings: Settings, adapted: dict[str, "Findings"], policy: "RatedPolicy | None", folder: Path
) -> None:
    """One model is the folder itself. Two are under their languages' names, and stay together."""
    from pipeline.classifying.loader import checkpoints_for
    from pipeline.training.saving import save_model

    carried = {
        language: each.folder
        for language, each in checkpoints_for(settings).items()
        if language not in adapted and each.folder.parent in settings.model
    }
    shutil.rmtree(folder, ignore_errors=True)  # what an interrupted run left
    for language, findings in adapted.items():
        place = folder / language if len(adapted) + len(carried) > 1 else folder
        save_model(findings.model, place)
    for language, origin in carried.items():
        shutil.copytree(origin, folder / language)
    if policy:
        (folder / POLICY).write_text(policy.text, encoding="utf-8")


@takes(*SHARED, "model", "policy", *DATABASE)
def adapt(
    settings: Settings,
    file: Annotated[list[Path] | None, typer.Argument(help="Your comments, with or without labels.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="New folder for the model; with --suggest, a new file.")
    ] = None,
    stored: Annotated[
        bool, typer.Option("--stored", help="Read the review database: its decisions and its traffic.")
    ] = False,
    review_rate: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE", help="Also write a policy that reviews so much of your traffic, as 2%."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Write the model even if it got worse.")] = False,
    suggest: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only list the N comments most worth labelling.")
    ] = None,
    label_field: LabelField = "label",
    domain_field: DomainField = "domain",
    label: LabelMeanings = None,
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="The domain of rows that name none.")
    ] = None,
    source: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Labelled comments of the old domains. Default: the checkpoint's own."
        ),
    ] = None,
    weighting: Annotated[
        bool, typer.Option(help="Weigh the old comments by their likeness to the new.")
    ] = True,
    epochs: Epochs = None,
    rehearsal: Rehearsal = None,
    seed: Seed = None,
) -> None:
    """Adapt the shipped models, or --model, to your comments. A model that got worse is not written."""
    if not file and not stored:
        raise SettingsError("give files of comments, or --stored for the review database")
    rate = None if review_rate is None else _share(review_rate)
    files = LabelledFiles(settings, label_field, domain_field, label)
    examples = files.read([files.source(path, domain) for path in file], need_labels=False) if file else []
    if suggest:
        suggest_comments(settings, examples, stored, suggest, output)
        return files.finish()
    if output is None:
        raise SettingsError("--output DIR names a new folder for the model")
    old = files.read([files.source(path) for path in source]) if source else None
    examples += _stored(settings) if stored else []

    trainer = trainer_for(settings, output)
    from pipeline.classifying.checkpoint import SHIPPED
    from pipeline.classifying.loader import checkpoints_for
    from pipeline.training import checked_adaptation as checked
    from pipeline.training.adaptation import ENOUGH_TRAFFIC

    schedule = ADAPTING.model_copy(update=given(epochs=epochs, seed=seed, weighting=weighting))
    examples = checked.with_less_traffic(examples, schedule.seed)
    unseen = checked.unseen_traffic(examples, schedule.seed)
    if rate and not unseen:
        raise SettingsError(f"--review-rate needs {ENOUGH_TRAFFIC} unlabelled comments or more")
    lessons = checked.teachable(examples, complain)
    main, *_ = lessons
    checkpoints = checkpoints_for(settings)
    if settings.model and checkpoints[main].folder == SHIPPED[main] and SHIPPED[main] not in settings.model:
        raise SettingsError(f"The comments are mostly in {main}, and no --model is for that language.")
    sources = checked.by_language(old or [])

    stages = Stages(settings.model_copy(update={"cache_size": 0}), follow_edits=False)
    findings = {}
    for language, own in lessons.items():
        complain(f"Adapting the {language} model on {tally(own)}.")
        model = checkpoints[language].load(
            trainer.device, compact_only=not settings.traits.uses_encoders, threads=settings.threads
        )
        model.plan = model.plan.model_copy(update=given(rehearsal=rehearsal))
        findings[language] = checked.adapt_and_check(
            stages, model, own, trainer, schedule, sources.get(language)
        )
        for note in findings[language].notes:
            complain(note)
        for loss in findings[language].losses:
            complain(f"The {language} model got worse: {loss}.")

    if not force and any(each.losses for each in findings.values()):
        shutil.rmtree(trainer.work, ignore_errors=True)
        _report(findings, None, written=False)
        raise DecloakError("No model was written. Check the labels, add ordinary traffic, or give --force.")
    policy = _rated_policy(rate, unseen, findings, stages) if rate else None
    _write(settings, findings, policy, trainer.work / "checkpoint")
    (trainer.work / "checkpoint").replace(output.resolve())
    shutil.rmtree(trainer.work)
    _report(findings, policy, written=True)
    if not settings.traits.uses_encoders and any(checkpoints[each].manifest.plan.encoder for each in lessons):
        complain("It has no encoder, so it scores as in --profile fast whatever the profile.")
    complain(f"Use it with --model {output}" + (f" --policy {output / POLICY}" if policy else ""))
    files.finish()
