"""Deciding an item, undoing that, and appealing it. Each adds to the item's events, and erases none."""

from typing import Annotated, Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, insert, select, update

from decloak.feedback import MAX_REJECTED, Feedback, RejectedRewrite
from decloak.review import authors, corrections, counts, queue, unpublished
from decloak.review.errors import Conflict, Unknown
from decloak.review.items import indexable, is_strike, stored_item, stratum
from decloak.review.records import Appeal, Decision
from decloak.review.settings import ReviewSettings
from decloak.review.tables import events, items
from pipeline.errors import BadRecord
from pipeline.records import Action, Label, Record, Verdict, now_ms

Note = Annotated[str, Field(max_length=2000)]


class Choice(BaseModel):
    """What a moderator asks for. `replaces` names the decision that they have seen and mean to change."""

    item: str
    action: Action
    label: Label | None = None
    rejected: tuple[RejectedRewrite, ...] = Field(default=(), max_length=MAX_REJECTED)
    note: Note | None = None
    replaces: str | None = None


def decide(connection: Connection, choice: Choice, moderator: str, settings: ReviewSettings) -> Decision:
    """Asking again for the decision that stands returns it, so that a client may always retry."""
    item = stored_item(connection, choice.item)
    verdict = Verdict.from_json(item.verdict)
    if not all(0 <= each.start < each.end <= len(verdict.text) for each in choice.rejected):
        raise BadRecord("bad_record", "a rejected rewrite lies outside the text")
    standing = find(connection, item.decision)
    if waiting := queue.entry(connection, item.number):
        queue.require_open_to(connection, waiting, moderator)
    elif standing and _repeats(choice, moderator, standing):
        return standing
    elif standing and choice.replaces != standing.decision:
        raise Conflict("already_decided", f"{standing.moderator} has decided this item: {standing.action}")

    decision = Decision(
        id=verdict.id,
        item=item.key,
        action=choice.action,
        previous_action=item.action,
        label=choice.label,
        rejected=choice.rejected,
        note=choice.note or None,
        moderator=moderator,
        reason=waiting.reason if waiting else None,
        replaces=item.decision,
        text=verdict.text,
        source=verdict.source,
        meta=verdict.meta,
    )
    queue.dequeue(connection, [item.number])
    _record(connection, item, decision, decision, settings)
    _count(connection, item, verdict, decision, 1)
    if decision.label or decision.rejected:
        corrections.add(connection, _feedback(verdict, decision))
    return decision


def undo(connection: Connection, key: str, moderator: str, settings: ReviewSettings) -> Decision:
    """Put things back as they were. An item that was queued returns, held for its moderator."""
    undone = find(connection, key)
    if undone is None or undone.undoes:
        raise Unknown("unknown_decision", "no such decision is stored")
    if undone.moderator != moderator:
        raise Conflict("not_yours", f"only {undone.moderator} can undo this decision; replace it instead")
    item = stored_item(connection, undone.item)
    if done := next((each for each in decisions_on(connection, item.number) if each.undoes == key), None):
        return done
    if item.decision != key or queue.entry(connection, item.number):
        raise Conflict("superseded", "this decision has since been appealed or replaced")

    verdict, earlier = Verdict.from_json(item.verdict), find(connection, undone.replaces)
    undoing = Decision(
        id=verdict.id,
        item=item.key,
        action=undone.previous_action,
        previous_action=undone.action,
        moderator=moderator,
        undoes=key,
        text=verdict.text,
        source=verdict.source,
        meta=verdict.meta,
    )
    _record(connection, item, undoing, earlier, settings)
    _count(connection, item, verdict, undone, -1)
    if undone.label or undone.rejected:
        withdrawal = Feedback(
            id=verdict.id, text=verdict.text, versions=verdict.versions, extra={"withdraws": key}
        )
        corrections.add(connection, withdrawal)
    if undone.reason:
        excluded = earlier.moderator if earlier else None
        queue.enqueue(connection, [queue.QueueEntry(item.number, verdict, undone.reason, excluded)])
        queue.hold(connection, item.key, moderator, settings.lease_seconds)
    return undoing


def appeal(connection: Connection, comment_id: str, reason: str, filed_by: str, key: str | None) -> Appeal:
    """Reopen the item `key`, or else the latest that was not allowed. Its action stands meanwhile."""
    texts = select(items).where(items.c.comment_id == indexable(comment_id))
    texts = texts.where(items.c.key == indexable(key)) if key else texts
    latest = texts.order_by(items.c.action == "allow", items.c.posted_at.desc(), items.c.number.desc())
    item = connection.execute(latest.limit(1)).first()
    if item is None:
        raise Unknown("unknown_comment", "no comment with this id is stored")
    waiting = queue.entry(connection, item.number)
    if waiting and waiting.reason == "appeal":
        last = appeals_on(connection, item.number)[-1]
        if last.reason == reason:
            return last

    verdict, standing = Verdict.from_json(item.verdict), find(connection, item.decision)
    filed = Appeal(id=verdict.id, item=item.key, reason=reason, against=item.decision, filed_by=filed_by)
    add_event(connection, item.number, "appeal", filed.appeal, filed)
    connection.execute(update(items).where(items.c.number == item.number).values(touched_at=now_ms()))
    queue.dequeue(connection, [item.number])
    queue.enqueue(
        connection,
        [queue.QueueEntry(item.number, verdict, "appeal", standing.moderator if standing else None)],
    )
    if waiting:
        queue.lease(connection, item.number, waiting.holder, waiting.held_until)
    return filed


def find(connection: Connection, key: str | None) -> Decision | None:
    wanted = select(events.c.record).where(events.c.key == indexable(key or ""), events.c.kind == "decision")
    record = connection.scalar(wanted) if key else None
    return Decision.from_json(record) if record else None


def decisions_on(connection: Connection, item: int) -> list[Decision]:
    return [Decision.from_json(record) for record in records_on(connection, item, "decision")]


def appeals_on(connection: Connection, item: int) -> list[Appeal]:
    return [Appeal.from_json(record) for record in records_on(connection, item, "appeal")]


def records_on(connection: Connection, item: int, kind: str) -> list[bytes]:
    own = select(events.c.record).where(events.c.item == item, events.c.kind == kind)
    return list(connection.scalars(own.order_by(events.c.number)))


def made_after(connection: Connection, number: int, limit: int) -> list[tuple[int, Decision]]:
    later = select(events.c.number, events.c.record).where(
        events.c.number > number, events.c.kind == "decision"
    )
    rows = connection.execute(later.order_by(events.c.number).limit(limit))
    return [(row.number, Decision.from_json(row.record)) for row in rows]


def touched_after(connection: Connection, number: int, limit: int) -> list[tuple[int, str, Decision | None]]:
    """The number and item of each later decision or undo, with the decision that now stands on that item."""
    standing = events.alias()
    later = (
        select(events.c.number, items.c.key, standing.c.record)
        .join_from(events, items, events.c.item == items.c.number)
        .outerjoin(standing, standing.c.key == items.c.decision)
        .where(events.c.number > number, events.c.kind == "decision")
    )
    rows = connection.execute(later.order_by(events.c.number).limit(limit))
    return [(row.number, row.key, Decision.from_json(row.record) if row.record else None) for row in rows]


def standing_actions(connection: Connection) -> dict[str, Action]:
    decided = select(items.c.key, items.c.action).where(items.c.decision.is_not(None))
    return {row.key: row.action for row in connection.execute(decided)}


def add_event(connection: Connection, item: int, kind: str, key: str, record: Record) -> None:
    connection.execute(insert(events), {"key": key, "item": item, "kind": kind, "record": record.to_json()})


def _repeats(choice: Choice, moderator: str, standing: Decision) -> bool:
    asked = moderator, choice.action, choice.label, choice.rejected, choice.note or None
    return asked == (standing.moderator, standing.action, standing.label, standing.rejected, standing.note)


def _record(
    connection: Connection, item: Row[Any], made: Decision, stands: Decision | None, settings: ReviewSettings
) -> None:
    add_event(connection, item.number, "decision", made.decision, made)
    unpublished.add(connection, "decisions", made.id, made)
    changes = {
        "action": made.action,
        "decision": stands.decision if stands else None,
        "strike": is_strike(Verdict.from_json(item.verdict), made.action),
        "touched_at": made.decided_at,
    }
    connection.execute(update(items).where(items.c.number == item.number).values(changes))
    authors.recount(connection, [item.author] if item.author else [], settings)


def _count(connection: Connection, item: Row[Any], verdict: Verdict, decision: Decision, sign: int) -> None:
    counts.add(connection, {"decided": sign, f"decided:{decision.moderator}": sign}, decision.decided_at)
    # Appeals, and rows that someone picked, are no fair sample.
    if decision.reason in ("review", "spot_check"):
        found = "harmless" if decision.action == "allow" else "abusive"
        counts.add(connection, {f"{found}:{stratum(verdict)}": sign}, item.stored_at)


def _feedback(verdict: Verdict, decision: Decision) -> Feedback:
    return Feedback(
        id=verdict.id,
        text=verdict.text,
        label=decision.label,
        rejected=decision.rejected,
        versions=verdict.versions,
        extra={"decision": decision.decision} | ({"note": decision.note} if decision.note else {}),
    )
