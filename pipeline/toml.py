"""Reading the TOML files that people write by hand, and saying what is wrong with one."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic_core import ErrorDetails

from pipeline.errors import DecloakError

SCHEMA = 1


def read_toml(path: Path) -> dict[str, Any]:
    """The file's keys, without the optional `schema`, which is checked here."""
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DecloakError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise DecloakError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise DecloakError(f"{path}: not valid TOML: {error}") from None
    if str(schema := keys.pop("schema", SCHEMA)) != str(SCHEMA):
        raise DecloakError(f"{path}: schema: this release reads schema {SCHEMA}, not {schema!r}")
    return keys


def did_you_mean(name: str, known: Collection[str], cutoff: float = 0.6) -> str:
    meant = get_close_matches(name.lower(), known, n=1, cutoff=cutoff)
    return f"; did you mean {meant[0]!r}?" if meant else ""


def describe(fault: ErrorDetails, known: Collection[str]) -> str:
    """One of pydantic's findings in a few words, without the key's name."""
    if fault["type"] == "extra_forbidden":
        return "unknown key" + did_you_mean(str(fault["loc"][-1]), known)
    if fault["type"] == "missing":
        return "is missing"
    problem = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return problem if isinstance(fault["input"], dict) else f"{problem} (got {fault['input']!r})"
