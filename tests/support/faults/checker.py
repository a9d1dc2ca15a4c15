"""What the docs promise, checked from the topics alone. It shares no code with the agents."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

LARGEST_TEXT = 500_000  # a verdict holds the text twice, and a topic takes about a megabyte


@dataclass
class DeliveryAudit:
    counts: Counter[str] = field(default_factory=Counter)
    broken: Counter[str] = field(default_factory=Counter)

    def require(self, held: bool, promise: str) -> None:
        if not held:
            self.broken[promise] += 1


@dataclass(frozen=True)
class Expected:
    id: str
    text: str | None  # None if it belongs among the dead letters
    key: bytes | None
    headers: Any


def _expected(message: Any, place: str) -> Expected:
    try:
        fields = json.loads(message.value())
    except ValueError:
        fields = None
    fields = fields if isinstance(fields, dict) else {}
    text = fields.get("text")
    if not isinstance(text, str) or len(text.encode()) > LARGEST_TEXT:
        text = None
    return Expected(str(fields.get("id", place)), text, message.key(), message.headers())


def check(
    inputs: Iterable[Any], labeled: Iterable[Any], dead: Iterable[Any], once: bool = False
) -> DeliveryAudit:
    """Each argument is a topic's committed records in offset order, as librdkafka gives them."""
    found, expected = DeliveryAudit(), {}
    for message in inputs:
        place = f"{message.topic()}:{message.partition()}:{message.offset()}"
        if message.value() is None:
            found.counts["tombstones"] += 1
        else:
            expected[place] = _expected(message, place)
    found.counts["inputs"] = len(expected)

    answered: set[str] = set()
    judgements: dict[tuple[str, int], int] = {}
    last_offset: dict[bytes, int] = {}
    for message in labeled:
        verdict = json.loads(message.value())
        source = verdict["source"]
        place = f"{source['topic']}:{source['partition']}:{source['offset']}"
        if (sent := expected.get(place)) is None:
            found.broken["nothing aborted or invented"] += 1
            continue
        found.require((verdict["id"], verdict["text"]) == (sent.id, sent.text), "the same id and text")
        found.require((message.key(), message.headers()) == (sent.key, sent.headers), "key and headers kept")
        judgement = hash(json.dumps([verdict["spans"], verdict["unveiled"], verdict["label"]]))
        first = judgements.setdefault(
            (place, hash(json.dumps(verdict["versions"], sort_keys=True))), judgement
        )
        found.require(first == judgement, "duplicates agree")
        found.counts["duplicates" if place in answered else "verdicts"] += 1
        if place not in answered and sent.key is not None:
            found.require(source["offset"] > last_offset.get(sent.key, -1), "one key in order")
            last_offset[sent.key] = source["offset"]
        answered.add(place)

    for message in dead:
        notes = dict(message.headers())
        place = notes["decloak.source"].decode()
        if (sent := expected.get(place)) is None:
            found.broken["nothing aborted or invented"] += 1
            continue
        found.require(sent.text is None, "no good comment among the dead")
        found.require(notes["decloak.id"].decode() == sent.id, "the same id and text")
        found.counts["duplicates" if place in answered else "dead letters"] += 1
        answered.add(place)

    if lost := len(expected.keys() - answered):
        found.broken["nothing lost"] = lost
    if once and found.counts["duplicates"]:
        found.broken["nothing twice"] = found.counts["duplicates"]
    return found
