"""The database as examples for `decloak adapt`.

It holds every flagged comment and few of the allowed ones, so each example is weighed by how much of the
traffic it stands for.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from decloak.review import corrections, counts
from decloak.review.items import stratum
from decloak.review.records import Decision
from decloak.review.tables import events, items, queue
from pipeline.classifying.examples import TOXIC, Example
from pipeline.records import MAX_CHARACTERS, Verdict

LATEST = 50_000  # items, and decisions
MOST_FLAGGED = 2_500  # of each action, as traffic


class _Label(NamedTuple):
    label: str
    given_at: int
    stratum: str | None  # None unless the queue chose it; an appeal or a moderator's pick is no fair sample


def _is_readable(text: str) -> bool:
    return bool(text.strip()) and len(text) <= MAX_CHARACTERS


def _true_mix(strata: Sequence[str], totals: Mapping[str, int]) -> dict[str, float]:
    """How many comments one of each stratum stands for."""
    return {
        name: max(totals.get(f"verdicts:{name}", 0) / count, 1) for name, count in Counter(strata).items()
    }


def _labels(connection: Connection) -> dict[tuple[str, str], _Label]:
    """By id and text. A decision with no label says only whether the comment was harmless."""
    joined = select(events.c.record, items.c.decision, items.c.verdict).join(
        items, events.c.item == items.c.number
    )
    latest = joined.where(events.c.kind == "decision").order_by(events.c.number.desc()).limit(LATEST)
    rows = [(Decision.from_json(row.record), row) for row in connection.execute(latest)]
    sampled = {made.item for made, _ in rows if made.reason in ("review", "spot_check")}
    labels = {}
    for made, row in reversed(rows):
        if made.decision == row.decision and (made.label or made.action != "review"):
            verdict = Verdict.from_json(row.verdict)
            label = made.label or ("normal" if made.action == "allow" else TOXIC)
            group = stratum(verdict) if made.item in sampled else None
            labels[verdict.id, verdict.text] = _Label(label, made.decided_at, group)
    for each in corrections.stored(connection):
        earlier = labels.get((each.id, each.text), _Label("", -1, None))
        if each.label and "decision" not in each.extra and each.created_at >= earlier.given_at:
            labels[each.id, each.text] = earlier._replace(label=each.label, given_at=each.created_at)
    return {key: label for key, label in labels.items() if _is_readable(key[1])}


def _labelled(connection: Connection, totals: Mapping[str, int]) -> list[Example]:
    labels = _labels(connection)
    weights = _true_mix([each.stratum for each in labels.values() if each.stratum], totals)
    least = min(weights.values(), default=1)
    return [
        Example(text, (each.label,), weight=weights[each.stratum] / least if each.stratum else 1)
        for (_, text), each in labels.items()
    ]


def _traffic(verdicts: Sequence[Verdict], totals: Mapping[str, int]) -> list[Example]:
    """Decided or not, since what is left undecided is no sample of it. An allowed comment weighs one."""
    seen: Counter[str] = Counter()
    kept = []
    for verdict in verdicts:
        seen[group := stratum(verdict)] += 1
        if _is_readable(verdict.text) and (group == "allow" or seen[group] <= MOST_FLAGGED):
            kept.append((group, Example(verdict.text)))
    weights = _true_mix([group for group, _ in kept], totals)
    if "allow" not in weights:
        return []
    return [replace(example, weight=weights[group] / weights["allow"]) for group, example in kept]


def stored_examples(connection: Connection) -> list[Example]:
    """What moderators have labelled, and then the latest traffic without labels."""
    latest = select(items.c.verdict, items.c.stored_at).order_by(items.c.number.desc()).limit(LATEST)
    rows = connection.execute(latest).all()
    totals = counts.since(connection, min((row.stored_at for row in rows), default=0))
    return _labelled(connection, totals) + _traffic([Verdict.from_json(row.verdict) for row in rows], totals)


def waiting_comments(connection: Connection) -> list[Verdict]:
    """The latest that wait for review. Spot checks are left out, since a pick would hint at their scores."""
    waiting = (
        select(items.c.verdict).join(queue, queue.c.item == items.c.number).where(queue.c.reason == "review")
    )
    records = connection.scalars(waiting.order_by(items.c.number.desc()).limit(LATEST))
    return [verdict for verdict in map(Verdict.from_json, records) if _is_readable(verdict.text)]
