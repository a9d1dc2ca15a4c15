"""Values that are framed for a Confluent-compatible registry, read with the schemas that it holds."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

import fastavro
from aiokafka import ConsumerRecord
from cachetools import LRUCache, TTLCache
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.error import SchemaRegistryError
from confluent_kafka.schema_registry.serde import SchemaId
from pydantic_core import from_json, to_json

from agents.settings import StreamSettings
from agents.values import SCHEMA_HEADER, RegistryUnreachable
from agents.values.protobuf import protobuf_decoder
from pipeline.comments import decode_json
from pipeline.errors import BadRecord, DecloakError

Answer = TypeVar("Answer")
Decoder = Callable[[bytes, list[int]], Any]  # a payload, and Protobuf's path to the message's type

ANSWER_SECONDS = 5
NOT_FOUND = (40401, 40402, 40403)  # a subject, a version or a schema; any other 404 is a wrong URL


class Registry:
    def __init__(self, settings: StreamSettings) -> None:
        options: dict[str, Any] = {
            "url": settings.schema_registry,
            "timeout": ANSWER_SECONDS,
            "max.retries": 0,
        }
        if settings.schema_registry_username:
            password = settings.schema_registry_password
            secret = password.get_secret_value() if password else ""
            options["basic.auth.user.info"] = f"{settings.schema_registry_username}:{secret}"
        if settings.schema_registry_ca:
            options["ssl.ca.location"] = str(settings.schema_registry_ca)
        try:
            self._client = SchemaRegistryClient.new_client(options)
            host = urlsplit(options["url"].partition(",")[0]).netloc.rpartition("@")[2]
        except (OSError, ValueError) as error:
            raise DecloakError(f"Check schema_registry, its user and its CA file ({error}).") from None
        self._name = f"The schema registry at {host}"
        self._decoders: LRUCache[Any, tuple[str, Decoder]] = LRUCache(1000)
        self._unusable: TTLCache[Any, tuple[str, str]] = TTLCache(1000, ttl=10)

    def decode(self, record: ConsumerRecord) -> Any:
        """The value as JSON would hold it."""
        header = dict(record.headers).get(SCHEMA_HEADER)
        kind, decoder = self._decoder(_read_frame(header or record.value, "")[0])
        frame, rest = _read_frame(header or record.value, kind)
        try:
            return decoder(record.value if header else rest, frame.message_indexes or [0])
        except BadRecord:
            raise
        except Exception as error:
            detail = f"the value does not fit its schema, {frame.id or frame.guid} ({type(error).__name__})"
            raise BadRecord("bad_encoding", detail) from None

    def _decoder(self, frame: SchemaId) -> tuple[str, Decoder]:
        name = frame.guid or frame.id
        if fault := self._unusable.get(name):
            raise BadRecord(*fault)
        if name not in self._decoders:
            try:
                self._decoders[name] = self._build_decoder(name)
            except BadRecord as bad:
                self._unusable[name] = bad.reason, bad.detail
                raise
        return self._decoders[name]

    def _build_decoder(self, name: Any) -> tuple[str, Decoder]:
        schema: Any
        if isinstance(name, int):
            schema = self._ask(name, lambda: self._client.get_schema(name))
        else:
            schema = self._ask(name, lambda: self._client.get_schema_by_guid(str(name)))
        kind = schema.schema_type or "AVRO"
        if kind == "JSON":
            return kind, lambda payload, _: decode_json(payload)
        references = self._references(name, schema, {}, set())
        try:
            return kind, {"AVRO": _avro_decoder, "PROTOBUF": protobuf_decoder}[kind](
                schema.schema_str, references
            )
        except OSError:
            raise
        except Exception as error:
            raise BadRecord("bad_schema", f"the schema {name} cannot be used: {error}") from None

    def _references(self, name: Any, schema: Any, found: dict[str, str], seen: set[str]) -> dict[str, str]:
        """The text of every schema that this one needs, each after those that it needs itself."""
        for each in schema.references or ():
            if each.name not in seen:
                seen.add(each.name)
                needed = self._ask(name, partial(self._client.get_version, each.subject, each.version, True))
                self._references(name, needed.schema, found, seen)
                found[each.name] = needed.schema.schema_str or ""
        return found

    def _ask(self, name: Any, request: Callable[[], Answer]) -> Answer:
        try:
            return request()
        except SchemaRegistryError as error:
            status = error.http_status_code
            if error.error_code in NOT_FOUND:
                detail = f"the registry lacks the schema {name}, or one that it refers to"
                raise BadRecord("unknown_schema", detail) from None
            if status in (401, 403):
                raise DecloakError(
                    f"{self._name} refuses this user (HTTP {status}): check schema_registry_username, "
                    "its password and its rights."
                ) from None
            cause = f"HTTP {status}"
        except Exception as error:  # the client passes on whatever its HTTP library raises
            cause = type(error).__name__
        raise RegistryUnreachable(f"{self._name} gives no schema ({cause}): check it, and --schema-registry.")


def _read_frame(data: bytes, kind: str) -> tuple[SchemaId, bytes]:
    frame = SchemaId(kind)
    try:
        return frame, frame.from_bytes(io.BytesIO(data)).read()
    except Exception as error:
        raise BadRecord("bad_encoding", f"the frame cannot be read ({type(error).__name__})") from None


def _avro_decoder(text: str, references: dict[str, str]) -> Decoder:
    named: dict[str, Any] = {}
    for needed in references.values():
        fastavro.parse_schema(from_json(needed), named)
    # A record of one field is encoded as that field is, and unlike a union it can carry the named types.
    holder = {"type": "record", "name": "_Value", "fields": [{"name": "value", "type": from_json(text)}]}
    schema = fastavro.parse_schema(holder, named)

    def decode(payload: bytes, _: list[int]) -> Any:
        held: Any = fastavro.schemaless_reader(io.BytesIO(payload), schema, None)
        return from_json(to_json(held["value"], bytes_mode="base64", inf_nan_mode="null"))

    return decode
