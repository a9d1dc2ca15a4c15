"""Plain-data views that run on the release and on today's code alike, so that the two can be compared."""

import dataclasses
import inspect
import json
from pathlib import Path

import typer
from pydantic import SecretStr

import decloak
from agents.settings import StreamSettings
from agents.topics import Topics
from decloak.cli import app
from decloak.settings import load_settings
from lexicons.loader import load_lexicon
from pipeline.policy import load_policy

GIVEN, WRITTEN = Path(__file__).with_name("given"), Path(__file__).with_name("written")


def _arguments(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = f" at {place}" if each.kind <= each.POSITIONAL_OR_KEYWORD else ""
        optional = "" if each.default is each.empty else " optional"
        yield f"python {name}({each.name}){position}{optional}"


def _python():
    for name in decloak.__all__:
        yield f"python {name}"
        if not inspect.isclass(kind := getattr(decloak, name)):
            continue
        yield from (f"python {name} is a {base.__name__}" for base in kind.__mro__[1:-1])
        if inspect.isfunction(kind.__init__):
            yield from _arguments(name, kind)
        for member, value in inspect.getmembers(kind):
            if not member.startswith("_") and (inspect.isfunction(value) or inspect.ismethod(value)):
                yield from _arguments(f"{name}.{member}", value)


def _commands(name, command):
    yield name
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"{name} ARGUMENT-{number}" for number in range(1, len(arguments) + 1))
    for each in command.params:
        if each not in arguments:
            value = "" if each.is_flag else " VALUE..." if each.multiple else " VALUE"
            yield from (f"{name} {flag}{value}" for flag in [*each.opts, *each.secondary_opts])
    for word, below in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", below)


def interface(server):
    """One line for each public name, argument, command, flag, topic and route of the aiohttp `server`."""
    routes = ((route.method, route.resource.canonical) for route in server.router.routes())
    return [
        *_python(),
        *_commands("decloak", typer.main.get_command(app)),
        *(f"topic {name}" for name in dataclasses.astuple(Topics.of(StreamSettings()))),
        *(f"route {method} {path}" for method, path in routes if not path.startswith("/internal/")),
    ]


def _plain(value):
    def convert(each):
        if isinstance(each, SecretStr):
            return each.get_secret_value()
        return dataclasses.asdict(each) if dataclasses.is_dataclass(each) else str(each)

    return json.loads(json.dumps(value, default=convert).replace(f"{GIVEN}/", ""))


def lexicon():
    return _plain(load_lexicon([str(GIVEN / "words.txt"), str(GIVEN / "words.csv")]))


def policy():
    loaded = load_policy(GIVEN / "policy.toml")
    return loaded.model_dump(mode="json") | {"version": loaded.version}


def settings():
    return _plain(load_settings(GIVEN / "settings.toml").model_dump())
