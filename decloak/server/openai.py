"""The request and the response of OpenAI's moderation endpoint."""

import uuid
from collections.abc import Sequence
from typing import Any

from pipeline.errors import BadRecord
from pipeline.records import Verdict

ASSESSED = {"harassment": "offensive", "hate": "hate"}
CATEGORIES = (
    *ASSESSED,
    *("harassment/threatening", "hate/threatening", "illicit", "illicit/violent", "sexual", "sexual/minors"),
    *("self-harm", "self-harm/instructions", "self-harm/intent", "violence", "violence/graphic"),
)


def read_input(body: Any) -> list[str]:
    """A list of strings is several comments, but a list of parts is one."""
    given = body.get("input") if isinstance(body, dict) else None
    items: list[Any] = given if isinstance(given, list) else [given]
    if all(isinstance(item, str) for item in items):
        return items
    if not all(isinstance(item, dict) and "type" in item for item in items):
        raise BadRecord("no_text", "`input` must be a string, a list of strings or a list of text parts")
    if not all(part["type"] == "text" and isinstance(part.get("text"), str) for part in items):
        raise BadRecord("not_text", "only text is assessed: each part needs the type `text` and a `text`")
    return ["\n".join(part["text"] for part in items)]


def write_response(verdicts: Sequence[Verdict], profile: str) -> dict[str, Any]:
    return {
        "id": f"modr-{uuid.uuid4().hex}",
        "model": f"decloak-{profile}",
        "results": [*map(_result, verdicts)],
    }


def _result(verdict: Verdict) -> dict[str, Any]:
    scores = {name: verdict.scores[label] for name, label in ASSESSED.items()} if verdict.scores else {}
    return {
        # These clients look at nothing else, so padding a comment must not clear it.
        "flagged": verdict.label != "normal" or verdict.unassessed is not None,
        "categories": {name: name in scores and ASSESSED[name] == verdict.label for name in CATEGORIES},
        "category_scores": {name: scores.get(name, 0.0) for name in CATEGORIES},
        "category_applied_input_types": {name: ["text"] if name in scores else [] for name in CATEGORIES},
        "decloak": {key: getattr(verdict, key) for key in ("unveiled", "action", "rule", "unassessed")},
    }
