"""An input record's value as fields: plain JSON, or whatever a schema registry says that it is."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from aiokafka import ConsumerRecord
from pydantic_core import to_json

from agents.settings import StreamSettings, pairs
from pipeline.comments import decode_json, field_at
from pipeline.errors import BadRecord, DecloakError

if TYPE_CHECKING:
    from agents.values.registry import Registry

SCHEMA_HEADER = "__value_schema_id"
FRAME_BYTES = {b"\x00": 5, b"\x01": 17}  # a magic byte, then the schema's id or its GUID


class RegistryUnreachable(DecloakError):
    """No record is at fault, and the registry may come back."""


def is_framed(record: ConsumerRecord) -> bool:
    frame = FRAME_BYTES.get(record.value[:1])
    return (frame is not None and len(record.value) >= frame) or SCHEMA_HEADER in dict(record.headers)


def open_registry(settings: StreamSettings) -> "Registry | None":
    if settings.schema_registry is None:
        return None
    try:
        from agents.values.registry import Registry
    except ImportError as error:
        raise DecloakError(
            f'--schema-registry needs {error.name}: run pip install ".[registry]" in decloak\'s folder.'
        ) from None
    return Registry(settings)


class ValueDecoder:
    def __init__(self, settings: StreamSettings) -> None:
        if settings.only and settings.value_format == "text":
            raise DecloakError("--only needs records with fields, so it cannot go with --value-format text.")
        self._registry = open_registry(settings)
        self._plain_text = settings.value_format == "text"
        self._text_field = settings.text_field
        self._wanted = defaultdict(set)
        for name, value in pairs(settings.only):
            self._wanted[name].add(value)

    def fields(self, record: ConsumerRecord) -> Any:
        if self._registry and is_framed(record):
            value = self._registry.decode(record)
            return {self._text_field: value} if self._plain_text else value
        try:
            return {self._text_field: _utf8(record.value)} if self._plain_text else decode_json(record.value)
        except BadRecord:
            if is_framed(record):
                raise BadRecord(
                    "no_registry", "the value is framed for a schema registry: name it with --schema-registry"
                ) from None
            raise

    def wants(self, fields: Any) -> bool:
        """Whether each field named by `only` has one of its values."""
        return all(
            isinstance(fields, dict) and _as_typed(field_at(fields, name)) in values
            for name, values in self._wanted.items()
        )


def _utf8(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError as error:
        raise BadRecord("not_utf8", f"byte {error.start} of the value is not UTF-8") from None


def _as_typed(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value).decode()
