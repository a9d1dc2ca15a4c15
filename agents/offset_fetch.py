"""Version 7 of Kafka's OffsetFetch, which aiokafka lacks: the first that can ask for stable offsets."""

from typing import Any

from aiokafka.protocol.api import Request, RequestStruct, Response
from aiokafka.protocol.commit import OffsetFetchRequest_v3
from aiokafka.protocol.types import (
    Boolean,
    CompactArray,
    CompactString,
    Int16,
    Int32,
    Int64,
    Schema,
    TaggedFields,
)

UNSTABLE_OFFSET_COMMIT = 88

_TEXT = CompactString("utf-8")
_TAGS = ("tags", TaggedFields)
_PARTITIONS = CompactArray(
    ("partition", Int32),
    ("offset", Int64),
    ("leader_epoch", Int32),
    ("metadata", _TEXT),
    ("error_code", Int16),
    _TAGS,
)


class _ResponseV7(Response):
    API_KEY = 9
    API_VERSION = 7
    SCHEMA = Schema(
        ("throttle_time_ms", Int32),
        ("topics", CompactArray(("topic", _TEXT), ("partitions", _PARTITIONS), _TAGS)),
        ("error_code", Int16),
        _TAGS,
    )


class _RequestV7(RequestStruct):
    API_KEY = 9
    API_VERSION = 7
    FLEXIBLE_VERSION = True
    RESPONSE_TYPE = _ResponseV7
    SCHEMA = Schema(
        ("group", _TEXT),
        ("topics", CompactArray(("topic", _TEXT), ("partitions", CompactArray(Int32)), _TAGS)),
        ("require_stable", Boolean),
        _TAGS,
    )


class StableOffsetFetch(Request[OffsetFetchRequest_v3 | _RequestV7]):
    """A broker older than Kafka 2.5 gets version 3, and cannot honour `stable`."""

    API_KEY = 9

    def __init__(self, group: str, topic: str, partitions: list[int], stable: bool) -> None:
        self._arguments: dict[type, tuple[Any, ...]] = {
            OffsetFetchRequest_v3: (group, [(topic, partitions)]),
            _RequestV7: (group, [(topic, partitions, {})], stable, {}),
        }

    def build(self, request_struct_class: type) -> Any:
        return request_struct_class(*self._arguments[request_struct_class])
