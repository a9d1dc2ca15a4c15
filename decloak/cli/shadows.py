"""The option that names a shadow run."""

import re
from typing import Annotated

import typer

from agents.settings import SHADOW_NAME


def checked_shadow(name: str | None) -> str | None:
    """An empty name, as from an unset shell variable, must not start a live worker."""
    if name is not None and not re.fullmatch(SHADOW_NAME, name):
        raise typer.BadParameter("a shadow's name is 1 to 30 letters, digits, '_' and '-'")
    return name


Shadow = Annotated[
    str | None, typer.Option(metavar="NAME", callback=checked_shadow, help="Take this shadow run's verdicts.")
]
