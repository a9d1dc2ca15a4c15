"""JSON Schemas of the records that other programs write and read. `make schemas` refreshes docs/schemas/."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from decloak.review.records import Decision, PileOn, RepeatOffender
from pipeline.records import Unveiled, Verdict

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
COMMENT = {
    "title": "Comment",
    "description": "The input, with the default field names. Any other field returns in `meta`.",
    "type": "object",
    "properties": {"text": {"type": "string"}, "id": {"type": ["string", "number", "null"]}},
    "required": ["text"],
}
WRITTEN: dict[str, Any] = {
    "unveiled": Unveiled,
    "verdict": Verdict,
    "decision": Decision,
    "alert": RepeatOffender | PileOn,
}


def record_schemas() -> dict[str, dict[str, Any]]:
    written = {name: TypeAdapter(kind).json_schema(mode="serialization") for name, kind in WRITTEN.items()}
    return {name: DIALECT | schema for name, schema in ({"comment": COMMENT} | written).items()}


if __name__ == "__main__":
    for name, schema in record_schemas().items():
        Path(sys.argv[1], f"{name}.json").write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")
