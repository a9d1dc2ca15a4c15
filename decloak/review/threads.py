"""Keeping each thread's state between batches, and its pile-ons for the page and for `.alerts`."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection, select

from decloak.review import counts, unpublished
from decloak.review.database import upsert
from decloak.review.pile_ons import Tally, Thread, as_of
from decloak.review.records import PileOn
from decloak.review.tables import pile_ons, threads
from pipeline.records import now_ms

_STATE = TypeAdapter(Thread)


class Post(NamedTuple):
    time: int
    thread: str
    abusive: bool


def observe(connection: Connection, posts: Sequence[Post]) -> None:
    if not posts:
        return
    names = {post.thread for post in posts}
    saved = connection.execute(select(threads.c.thread, threads.c.state).where(threads.c.thread.in_(names)))
    states = {name: Thread(name) for name in names} | {
        name: _STATE.validate_json(state) for name, state in saved
    }
    totals = counts.running(connection)
    site = Tally(totals["site:comments"], totals["site:abusive"])

    changed = {}
    for post in sorted(posts, key=lambda post: post.time):
        for pile_on in states[post.thread].observe(post.time, post.abusive, site):
            changed[pile_on.alert] = pile_on
            if pile_on.state == "raised":
                unpublished.add(connection, "alerts", pile_on.thread, pile_on)
    changed |= {state.pile_on.alert: state.pile_on for state in states.values() if state.pile_on}

    now = now_ms()
    rows = [
        {"thread": name, "touched_at": now, "state": _STATE.dump_json(each)} for name, each in states.items()
    ]
    upsert(connection, threads, rows)
    rows = [{"key": key, "last_at": each.last_at, "record": each.to_json()} for key, each in changed.items()]
    upsert(connection, pile_ons, rows)
    moved = {"site:comments": site.comments, "site:abusive": site.abusive}
    counts.add(connection, {name: value - totals[name] for name, value in moved.items()})


def latest_pile_ons(connection: Connection, limit: int) -> list[PileOn]:
    """Those that are going on come first."""
    records = connection.scalars(select(pile_ons.c.record).order_by(pile_ons.c.last_at.desc()).limit(limit))
    found = [as_of(PileOn.from_json(record), now_ms()) for record in records]
    return sorted(found, key=lambda each: each.state == "ended")


def has_pile_on(connection: Connection, name: str) -> bool:
    state = connection.scalar(select(threads.c.state).where(threads.c.thread == name))
    going = _STATE.validate_json(state).pile_on if state else None
    return going is not None and as_of(going, now_ms()).state == "raised"
