"""Turns settings into a command's options, so that each is declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import structlog
import typer
from pydantic import BaseModel

from decloak.logs import configure_logs
from decloak.settings import LogSettings, Settings, is_secret, load_settings, misspelt_variables

Command = Callable[..., None]

log = structlog.get_logger()

_METAVARS = {Path: "PATH", int: "N", float: "X", bool: ""}
_ConfigOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="TOML file of settings.", rich_help_panel="General")
]


def takes(*wanted: type[BaseModel] | str) -> Callable[[Command], Command]:
    """Give a command an option for each named setting, or for each field of a settings class.

    The command's parameter `settings` receives the result. `--config` and the log options come unasked.
    """
    names = dict.fromkeys(name for group in (*wanted, LogSettings) for name in _names(group))

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_settings(config: Path | None = None, **arguments: Any) -> None:
            given = {name: arguments.pop(name, None) for name in names}
            settings = load_settings(config, flags=True, **given)
            configure_logs(settings.log_level, text=settings.log_text)
            for problem in misspelt_variables():
                log.warning(problem)
            command(settings=settings, **arguments)

        own = [
            p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != "settings"
        ]
        shared = {name: _option(name) for name in names} | {"config": _ConfigOption}
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = own + [
            inspect.Parameter(n, keyword, default=None, annotation=a) for n, a in shared.items()
        ]
        with_settings.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_settings.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_settings

    return decorate


def _names(group: type[BaseModel] | str) -> list[str]:
    """A secret gets an option only when it is asked for by name, since `ps` shows a command line."""
    return [group] if isinstance(group, str) else [name for name in group.model_fields if not is_secret(name)]


def _option(name: str) -> Any:
    """Values are passed on as typed, so that a flag is checked exactly as a variable or a key is."""
    field = Settings.model_fields[name]
    kinds = (field.annotation, *get_args(field.annotation))
    default = field.get_default(call_default_factory=True)
    shown = (
        ", ".join(map(str, default)) if isinstance(default, list) else "" if default is None else str(default)
    )
    choices = [str(choice) for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    notes = [field.description, choices and f"One of {', '.join(choices)}."]
    if field.annotation is not bool:
        notes.append(shown and f"Default: {shown}.")
    option = typer.Option(
        help=" ".join(note for note in notes if isinstance(note, str) and note),
        metavar=next((word for kind, word in _METAVARS.items() if kind in kinds), "VALUE"),
        show_default=False,
        rich_help_panel="General" if name in LogSettings.model_fields else None,
    )
    if field.annotation is bool:
        return Annotated[bool | None, option]
    return (
        Annotated[list[str] | None, option]
        if get_origin(field.annotation) is list
        else Annotated[str | None, option]
    )
