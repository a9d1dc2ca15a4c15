"""Verdicts made to order, so that tests of the queue do not depend on what a model says."""

from typing import Any

from pipeline.records import Source, Span, Verdict, now_ms

FIELDS = {"author_field": "author", "thread_field": "thread", "parent_field": "parent"}
CLOAKED = {
    "text": "你就是个沙比",
    "unveiled": "你就是个傻逼",
    "spans": (Span(4, 6, "沙比", "傻逼", "homophone", "insult", 3, 0.9),),
}


def at(offset: int, timestamp: int | None = None) -> Source:
    """A place on an input topic."""
    return Source("comments", 0, offset, timestamp or now_ms())


def verdict(id: str, action: str = "review", abuse: float | None = None, **given: Any) -> Verdict:
    """`author`, `thread` and `parent` go into `meta`."""
    abuse = {"allow": 0.02, "review": 0.6}.get(action, 0.95) if abuse is None else abuse
    label = given.get("label", "offensive" if abuse >= 0.5 else "normal")
    text = given.get("text", f"comment {id}")
    scores = {"normal": 1 - abuse, "offensive": 0.0, "hate": 0.0} | {
        "hate" if label == "hate" else "offensive": abuse
    }
    fields: dict[str, Any] = {
        "id": id, "text": text, "unveiled": text, "spans": (), "language": "zh", "unassessed": None,
        "versions": {"model": "test"}, "source": None, "processed_at": now_ms(), "domain": "general",
        "label": label, "scores": scores, "action": action, "rule": "test",
        "meta": {name: given.pop(name) for name in FIELDS.values() if name in given},
    }  # fmt: skip
    return Verdict(**fields | given)
