"""`decloak moderate` and `decloak unveil`."""

import sys
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from decloak.cli.inputs import FileArgument, TextOption, reading
from decloak.cli.options import takes
from decloak.files.writers import open_writer
from decloak.settings import InputSettings, OutputSettings, Settings, SettingsError
from pipeline.records import Comment, Unveiled, Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

UNVEILING = [name for name in PipelineSettings.model_fields if name not in ("model", "policy")]


@takes(PipelineSettings, InputSettings, OutputSettings)
def moderate(settings: Settings, file: FileArgument = None, text: TextOption = None) -> None:
    """Restore disguised words, label each comment and choose an action, in input order."""
    _process(Stages(settings).moderate, Verdict, settings, file, text)


@takes(*UNVEILING, InputSettings, OutputSettings)
def unveil(settings: Settings, file: FileArgument = None, text: TextOption = None) -> None:
    """Restore disguised words, and stop before classification."""
    _process(Stages(settings).unveil, Unveiled, settings, file, text)


def _process(
    stages: Callable[[Sequence[Comment]], Sequence[Unveiled]],
    kind: type[Unveiled],
    settings: Settings,
    file: Path | None,
    texts: list[str] | None,
) -> None:
    output = settings.output
    if file and output and file.exists() and output.exists() and output.samefile(file):
        raise SettingsError(f"--output {output} would overwrite the input; name another file")
    # Records that scroll by on the terminal are their own sign of progress.
    progress = bool(output) or not sys.stdout.isatty()
    columns: list[str] = []
    with reading(file, texts, settings, progress=progress, on_header=columns.extend) as batches:
        results = map(stages, batches)
        first = next(results, [])  # a set-up that fails must not empty last time's output file
        carried = [name for name in columns if name not in (settings.text_field, settings.id_field)]
        with open_writer(settings, kind, carried) as writer:
            for records in chain([first], results):
                writer.write(records)
