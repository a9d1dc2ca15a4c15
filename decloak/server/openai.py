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
    categories = {name: ASSESSED[name] == verdict.label for name in scores}
    if verdict.harms and "threat" in verdict.harms:
        threat = verdict.harms["threat"]
        # A threat is hateful as far as the comment's abuse is hate, and is harassment otherwise.
        hateful = scores.get("hate", 0.0) / (sum(scores.values()) or 1)
        scores |= {
            "violence": threat,
            "hate/threatening": round(threat * hateful, 4),
            "harassment/threatening": round(threat * (1 - hateful), 4),
        }
        categories["violence"] = threat >= 0.5
        categories["hate/threatening"] = threat >= 0.5 and verdict.label == "hate"
        categories["harassment/threatening"] = threat >= 0.5 and verdict.label != "hate"
    return {
        # These clients look at nothing else, so padding a comment must not clear it.
        "flagged": verdict.label != "normal" or verdict.unassessed is not None,
        "categories": {name: categories.get(name, False) for name in CATEGORIES},
        "category_scores": {name: scores.get(name, 0.0) for name in CATEGORIES},
        "category_applied_input_types": {name: ["text"] if name in scores else [] for name in CATEGORIES},
        "decloak": {key: getattr(verdict, key) for key in ("unveiled", "action", "rule", "unassessed")},
    }
