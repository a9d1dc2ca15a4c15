"""`decloak evaluate`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer
from rich.console import Console

from decloak.batches import batches
from decloak.cli.evaluate_unveiling import AblationOption, OriginalOption, OutputsOption, evaluate_unveiling
from decloak.cli.labelled import READING, DomainField, LabelField, LabelledFiles, LabelMeanings
from decloak.cli.options import takes
from decloak.cli.status import complain
from decloak.output.reports import print_classification
from decloak.settings import Settings
from pipeline.classifying.examples import Example
from pipeline.errors import DecloakError
from pipeline.policy import abuse_score
from pipeline.records import Comment, Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.progress import tracked


def _judged(examples: list[Example], settings: Settings) -> list[tuple[Example, Verdict]]:
    """Those examples that could be assessed, with their verdicts."""
    stages = Stages(settings)
    waiting = list(batches(Comment("", example.text) for example in examples))
    verdicts = [verdict for batch in tracked(waiting, "Labelling") for verdict in stages.moderate(batch)]
    return [(example, verdict) for example, verdict in zip(examples, verdicts, strict=True) if verdict.label]


def _thresholds(
    judged: list[tuple[Example, Verdict]],
    precision: float | None,
    picture: Path | None,
    console: Console | None,
) -> dict[str, Any]:
    from pipeline.training import thresholds

    curve = thresholds.precision_recall(
        [example.label != "normal" for example, _ in judged],
        [abuse_score(verdict.scores or {}) for _, verdict in judged],
    )
    chosen = thresholds.suggest(curve, precision) if precision else None
    if picture:
        picture.write_text(thresholds.draw_svg(curve, chosen), encoding="utf-8")
    if console and precision:
        console.print(thresholds.draw_text(curve, chosen), markup=False, highlight=False)
    if console and chosen:
        console.print(
            f"In a policy, min_abuse = {chosen.threshold} catches {chosen.caught:,} of these comments, "
            f"at precision {chosen.precision:.1%} and recall {chosen.recall:.1%}."
        )
    if precision and not chosen:
        complain(f"no threshold reaches a precision of {precision:.1%} on these comments")
    return {"suggestion": asdict(chosen) if chosen else None} if precision else {}


@takes(PipelineSettings, *READING)
def evaluate(
    settings: Settings,
    file: Annotated[Path, typer.Argument(help="Labelled comments as CSV or JSON Lines.")],
    label_field: LabelField = "label",
    domain_field: DomainField = "domain",
    label: LabelMeanings = None,
    precision: Annotated[
        float | None,
        typer.Option(
            min=0.01, max=1, metavar="X", help="Suggest the policy threshold that has this precision."
        ),
    ] = None,
    curve: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw precision and recall as SVG.")
    ] = None,
    original: OriginalOption = None,
    outputs: OutputsOption = None,
    ablation: AblationOption = None,
) -> None:
    """Score the labels against your own, by class and by domain; or, with --original, the restored text."""
    if original or outputs or ablation:
        return evaluate_unveiling(settings, file, original, outputs, ablation)
    files = LabelledFiles(settings, label_field, domain_field, label)
    examples = files.read([files.source(file)])
    if unlabelled := sum(not example.votes for example in examples):
        complain(f"{unlabelled:,} rows have no label, and are left out")
    labelled = [example for example in examples if example.votes]
    if not (judged := _judged(labelled, settings)):
        raise DecloakError(f"{file}: none of the comments is in Chinese or English")
    from pipeline.training.metrics import classification_report

    report = classification_report(*zip(*judged, strict=True))
    report |= {"unassessed": len(labelled) - len(judged), "versions": judged[0][1].versions}
    console = Console() if sys.stdout.isatty() else None
    if console:
        print_classification(report, console)
    report |= _thresholds(judged, precision, curve, console)
    if not console:
        sys.stdout.buffer.write(orjson.dumps(report) + b"\n")
    files.finish()
