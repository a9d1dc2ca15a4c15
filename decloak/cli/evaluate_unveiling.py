"""`decloak evaluate` for the restored text."""

import sys
from pathlib import Path
from typing import Annotated

import orjson
import typer
from rich.console import Console
from rich.table import Table

from decloak.batches import batches
from decloak.files.rows import BadRow, read_rows
from decloak.settings import Settings, SettingsError
from pipeline.errors import DecloakError
from pipeline.filtering.paper import Ablation
from pipeline.records import Comment
from pipeline.stages import Stages
from pipeline.training.progress import tracked
from pipeline.training.unveiling_metrics import Measure, score_unveiling

OriginalOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Score unveiling against these undisguised texts, row for row."),
]
OutputsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Score these ready outputs, and run no model.")
]
AblationOption = Annotated[Ablation | None, typer.Option(help="Leave a part out of the paper profile.")]


def _column(path: Path, preferred: str, settings: Settings) -> list[str]:
    """Each row's `preferred` field or else its text. No row may be skipped, since files pair by row."""
    texts = []
    for row in read_rows(path, [settings.text_field], [preferred], encoding=settings.encoding):
        if isinstance(row, BadRow):
            raise DecloakError(f"{path}: {row}")
        text = row.fields.get(preferred, row.fields.get(settings.text_field))
        if not isinstance(text, str):
            raise DecloakError(f"{path}: line {row.line}: no {settings.text_field!r}")
        texts.append(text)
    return texts


def _unveil(texts: list[str], settings: Settings, ablation: Ablation | None) -> list[str]:
    from pipeline.filtering.stage import FilterStage

    match, judge = Stages(settings).match, FilterStage(settings, ablation)
    waiting = list(batches(Comment("", text) for text in texts))
    return [record.unveiled for batch in tracked(waiting, "Unveiling") for record in judge(match(batch))]


def evaluate_unveiling(
    settings: Settings, file: Path, original: Path | None, outputs: Path | None, ablation: Ablation | None
) -> None:
    if not original:
        raise SettingsError("--outputs and --ablation need --original FILE, the undisguised texts")
    if ablation and (outputs or not settings.traits.follows_paper):
        raise SettingsError("--ablation needs --profile paper, and cannot change ready --outputs")
    cloaked = _column(file, settings.text_field, settings)
    if not cloaked:
        raise DecloakError(f"{file} holds no comments")

    def paired(path: Path, preferred: str) -> list[str]:
        texts = _column(path, preferred, settings)
        if len(texts) != len(cloaked):
            raise DecloakError(
                f"{path} has {len(texts):,} rows and {file} has {len(cloaked):,}; they must pair up"
            )
        return texts

    originals = paired(original, "original")
    restored = paired(outputs, "unveiled") if outputs else _unveil(cloaked, settings, ablation)
    _report(score_unveiling(zip(cloaked, originals, restored, strict=True)), len(cloaked))


def _report(measures: dict[str, dict[str, Measure]], rows: int) -> None:
    if not sys.stdout.isatty():
        levels = {
            level: {
                task: {name: round(value, 2) for name, value in each._asdict().items()}
                for task, each in tasks.items()
            }
            for level, tasks in measures.items()
        }
        sys.stdout.buffer.write(orjson.dumps({"rows": rows, **levels}) + b"\n")
        return
    table = Table(
        "level", "task", "precision", "recall", "F1", "accuracy", title=f"Unveiling of {rows:,} comments"
    )
    for level, tasks in measures.items():
        for task, measure in tasks.items():
            table.add_row(level, task, *(f"{value:.2f}" for value in measure))
    Console().print(table)
