"""Exit statuses, and errors as one line."""

import sys
from collections.abc import Callable
from enum import IntEnum
from functools import wraps
from typing import Any

import typer

from decloak.output.terminal import printable
from decloak.settings import SettingsError
from lexicons.lexicon import LexiconError
from pipeline.errors import DecloakError


class Status(IntEnum):
    FAILED = 1
    USAGE = 2
    SOME_REFUSED = 3


def complain(message: object) -> None:
    print(f"decloak: {printable(str(message))}", file=sys.stderr)


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            command(**arguments)
        except BrokenPipeError:
            raise  # `| head` has seen enough; Typer leaves quietly
        except (DecloakError, LexiconError, OSError) as error:
            complain(error)
            raise typer.Exit(Status.USAGE if isinstance(error, SettingsError) else Status.FAILED) from None

    return guarded
