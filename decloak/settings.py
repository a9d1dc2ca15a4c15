"""Every setting. A flag beats a DECLOAK_* variable, which beats the TOML file."""

import os
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_core import from_json
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from agents.settings import StreamSettings
from decloak.files.formats import Format
from decloak.review.settings import ReviewSettings
from lexicons.loader import BUNDLED
from pipeline.errors import DecloakError
from pipeline.settings import PipelineSettings
from pipeline.toml import describe, did_you_mean, read_toml

PREFIX = "DECLOAK_"
CONFIG_VARIABLE = "DECLOAK_CONFIG"


class SettingsError(DecloakError):
    """A setting that is unknown or has a bad value."""


class InputSettings(BaseModel):
    text_field: str = Field(
        default="text", min_length=1, description="Field or column with the text; a.b for nested."
    )
    id_field: str = Field(default="id", min_length=1, description="Field or column with the id.")
    encoding: str = Field(
        default="utf-8", description="The input file's encoding, such as gb18030 or utf-16."
    )
    input_format: Format = Field(
        default="auto", description="Auto goes by the file's name, then by its first line."
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError("should be a text encoding, such as utf-8, gb18030 or utf-16") from None
        return name


class OutputSettings(BaseModel):
    output: Path | None = Field(default=None, description="File to write instead of standard output.")
    output_format: Literal["auto", "jsonl", "csv", "table"] = Field(
        default="auto",
        description="Auto is CSV for a .csv file, a table on a terminal, and otherwise JSON Lines.",
    )


class ServerSettings(BaseModel):
    host: str = Field(
        default="127.0.0.1", min_length=1, description="Address to bind. Any but loopback needs an API key."
    )
    port: int = Field(default=8000, ge=0, le=65535, description="Port to bind; 0 takes a free one.")
    api_key: SecretStr | None = Field(
        default=None, description="Bearer key for the API. Best given as DECLOAK_API_KEY."
    )
    max_body_bytes: int = Field(default=1_000_000, ge=1, description="Largest request body.")
    max_batch: int = Field(default=256, ge=1, description="Most comments in one request.")
    max_queue: int = Field(
        default=1024, ge=1, description="Most comments waiting; a long one counts as several."
    )


class LogSettings(BaseModel):
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="info", description="Least level logged."
    )
    log_text: bool = Field(default=False, description="Let comment text into the logs.")


class Settings(
    BaseSettings,
    PipelineSettings,
    InputSettings,
    StreamSettings,
    OutputSettings,
    ServerSettings,
    ReviewSettings,
    LogSettings,
):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, enable_decoding=False, extra="forbid"
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if get_origin(annotation) is Literal and isinstance(value, str):
            return next((each for each in get_args(annotation) if str(each).lower() == value.lower()), value)
        if get_origin(annotation) is not list:
            return value
        if isinstance(value, str):
            return from_json(value) if value.startswith("[") else [item.strip() for item in value.split(",")]
        items = [value] if isinstance(value, Path) else value
        if isinstance(items, list | tuple):
            return [str(item) if isinstance(item, Path) else item for item in items]
        return items


def load_settings(config: Path | str | None = None, *, flags: bool = False, **given: Any) -> Settings:
    """`given` holds keyword arguments, or with `flags` the command line's options; None means not given."""
    config = config or os.environ.get(CONFIG_VARIABLE)
    given = {key: value for key, value in given.items() if value is not None}
    variables = EnvSettingsSource(Settings)()
    try:
        return Settings(**(_read_config(Path(config)) if config else {}) | variables | given)
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else "settings"
        if key in given:
            place = f"--{key.replace('_', '-')}" if flags else key
        elif key in variables:
            place = PREFIX + key.upper()
        else:
            place = f"{config}: {key}" if config and fault["loc"] else key
        if is_secret(key):
            fault["input"] = {}
        raise SettingsError(f"{place}: {describe(fault, Settings.model_fields)}") from None


def is_secret(key: str) -> bool:
    field = Settings.model_fields.get(key)
    return field is None or SecretStr in get_args(field.annotation)


def misspelt_variables() -> list[str]:
    """Only near misses, since Kubernetes sets DECLOAK_* variables of its own for a service of that name."""
    known = [*Settings.model_fields, "config"]
    names = {name: name.removeprefix(PREFIX).lower() for name in os.environ if name.startswith(PREFIX)}
    hints = {name: did_you_mean(key, known, cutoff=0.8) for name, key in names.items() if key not in known}
    return [f"{name} is no setting{hint}" for name, hint in hints.items() if hint]


def _read_config(path: Path) -> dict[str, Any]:
    try:
        keys = {key.lower().replace("-", "_"): value for key, value in read_toml(path).items()}
    except DecloakError as error:
        raise SettingsError(str(error)) from None
    return {key: _beside(path.parent, value) if _holds_paths(key) else value for key, value in keys.items()}


def _holds_paths(key: str) -> bool:
    field = Settings.model_fields.get(key)
    return key == "lexicon" or (field is not None and Path in (field.annotation, *get_args(field.annotation)))


def _beside(folder: Path, value: Any) -> Any:
    """A path in the file means the same from whatever folder the command is run."""
    if isinstance(value, list):
        return [_beside(folder, item) for item in value]
    return folder / Path(value).expanduser() if isinstance(value, str) and value != BUNDLED else value
