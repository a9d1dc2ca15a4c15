"""`decloak models`."""

from pathlib import Path
from typing import Annotated

import typer

from decloak.cli.options import takes
from decloak.cli.status import Status, complain
from decloak.settings import Settings
from pipeline.errors import DecloakError


@takes("model")
def models(
    settings: Settings,
    folder: Annotated[
        list[Path] | None,
        typer.Argument(help="Folders to search for checkpoints. Default: list those that would be used."),
    ] = None,
) -> None:
    """List checkpoints: the id that their verdicts have in `versions.checkpoint`, and the folder."""
    from pipeline.classifying.checkpoint import MANIFEST, Checkpoint
    from pipeline.classifying.loader import checkpoints_for

    def show(checkpoint: Checkpoint) -> None:
        typer.echo(f"{checkpoint.manifest.plan.language}={checkpoint.manifest.version}\t{checkpoint.folder}")

    if not folder:
        for checkpoint in checkpoints_for(settings).values():
            show(checkpoint)
        return
    if not (manifests := sorted(path for each in folder for path in each.rglob(MANIFEST))):
        raise DecloakError(f"There is no {MANIFEST} under {', '.join(map(str, folder))}.")
    any_broken = False
    for manifest in manifests:
        try:
            show(Checkpoint(manifest.parent))
        except DecloakError as error:
            complain(error)
            any_broken = True
    if any_broken:
        raise typer.Exit(Status.SOME_REFUSED)
