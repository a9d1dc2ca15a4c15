"""Which of two verdicts on a comment a moderator's decision bears out."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from agents.reading import read_all
from agents.replay.compare import Disagreement
from agents.settings import StreamSettings
from agents.topics import Topics, existing_topics
from decloak.review.items import item_key
from decloak.review.records import Decision
from pipeline.errors import BadRecord
from pipeline.records import Action, Record, Source, Verdict

Side = Literal["before", "after", "neither", "undecided"]
SIDES: tuple[Side, ...] = get_args(Side)

_SIDE_FIELDS = ("label", "action", "unveiled", "spans", "scores", "harms", "rule", "versions")
_DECISION_FIELDS = ("decision", "action", "label", "moderator", "decided_at")


def _harshness(action: Action) -> int:
    """A policy's further actions rank with `block`: all are enforced without a person."""
    return {"allow": 0, "review": 1}.get(action, 2)


def _distance(verdict: Verdict, decision: Decision) -> tuple[int, ...]:
    """How far a verdict is from a decision, with what matters most first."""
    rewrites = {(span.start, span.end, span.word) for span in verdict.spans}
    return (
        abs(_harshness(verdict.action) - _harshness(decision.action)),
        verdict.action != decision.action,
        decision.label is not None and verdict.label != decision.label,
        sum((each.start, each.end, each.word) in rewrites for each in decision.rejected),
    )


def right_side(pair: Disagreement, decision: Decision | None) -> Side:
    if decision is None:
        return "undecided"
    before, after = (_distance(verdict, decision) for verdict in pair)
    return "neither" if before == after else "before" if before < after else "after"


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangedComment(Record):
    """A disagreement as it is exported."""

    id: str
    item: str
    text: str
    before: dict[str, Any]
    after: dict[str, Any]
    decision: dict[str, Any] | None
    right: Side
    source: Source | None
    meta: dict[str, Any]

    @classmethod
    def of(cls, pair: Disagreement, decision: Decision | None) -> Self:
        return cls(
            id=pair.after.id,
            item=item_key(pair.after),
            text=pair.after.text,
            before=_some(pair.before, _SIDE_FIELDS),
            after=_some(pair.after, _SIDE_FIELDS),
            decision=_some(decision, _DECISION_FIELDS) if decision else None,
            right=right_side(pair, decision),
            source=pair.after.source,
            meta=pair.after.meta,
        )


def _some(record: Record, names: Iterable[str]) -> dict[str, Any]:
    fields = record.to_dict()
    return {name: fields[name] for name in names}


async def published_decisions(settings: StreamSettings) -> dict[str, Decision]:
    """The decision that stands on each item. Where one was undone, the one before it stands again."""
    topic = Topics.of(settings).decisions
    made: defaultdict[str, dict[str, Decision]] = defaultdict(dict)
    undone = set()
    if topic in await existing_topics(settings):
        async for records in read_all(settings, topic):
            for record in records:
                with suppress(BadRecord):
                    decision = Decision.from_json(record.value or b"")
                    if decision.undoes:
                        undone.add(decision.undoes)
                    else:
                        made[decision.item].setdefault(decision.decision, decision)
    return {item: each for item, by_key in made.items() for key, each in by_key.items() if key not in undone}
