"""Reading a comment out of an input record, the same way for files, Kafka and HTTP."""

from typing import Any

from pydantic_core import from_json

from pipeline.errors import BadRecord
from pipeline.records import Comment, Source


def decode_json(data: bytes | str) -> Any:
    """Parse JSON, keeping integers past 64 bits exact so that ids and `meta` return untouched."""
    try:
        return from_json(data, allow_inf_nan=False)
    except ValueError as error:
        raise BadRecord("not_json", f"not valid JSON: {error}") from None


def _take(fields: dict[str, Any], path: str) -> tuple[Any, dict[str, Any]]:
    """The value at a dotted path, and a copy of `fields` without it."""
    if path in fields:
        return fields[path], {key: value for key, value in fields.items() if key != path}
    head, _, tail = path.partition(".")
    if not isinstance(fields.get(head), dict):
        return None, fields
    value, rest = _take(fields[head], tail)
    return value, fields | {head: rest}


def field_at(fields: dict[str, Any], path: str) -> Any:
    return _take(fields, path)[0]


def read_comment(
    fields: Any, default_id: str, text_field: str = "text", id_field: str = "id", source: Source | None = None
) -> Comment:
    if not isinstance(fields, dict):
        raise BadRecord("not_object", "the record is not a JSON object")
    text, rest = _take(fields, text_field)
    if not isinstance(text, str):
        raise BadRecord("no_text", f"the field {text_field!r} is missing or is not a string")
    given_id, meta = _take(rest, id_field)
    if isinstance(given_id, dict | list | bool):
        raise BadRecord("bad_id", f"the field {id_field!r} is neither a string nor a number")
    return Comment(default_id if given_id in (None, "") else str(given_id), text, meta, source)
