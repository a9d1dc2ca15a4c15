"""Real pile-ons among everyday comments: how soon each raises its alert, and whether anything else does."""

import argparse
import csv
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.results import publish
from decloak import Moderator
from decloak.review.items import is_flagged
from decloak.review.pile_ons import Tally, Thread
from recipes import data

EVENTS = ("boy", "driver", "footballer")
THREAD_SIZES = (50, 500, 10_000)
SEEDS = range(20)
STEP_MS = 1000


def replay(everyday: Sequence[bool], event: Sequence[bool], seed: int) -> tuple[int | None, int]:
    """The event's comments up to its alert, and the number of alerts on other threads."""
    draw, site = random.Random(seed), Tally()
    threads = [Thread(str(number)) for number in range(max(len(everyday) // THREAD_SIZES[seed % 3], 1))]
    piled_on = Thread("event")
    # The event starts a fifth of the way in, and keeps its order.
    times = sorted(draw.uniform(0.2, 1) for _ in event)
    posts = [(draw.random(), draw.choice(threads), flag) for flag in everyday]
    posts += [(time, piled_on, flag) for time, flag in zip(times, event, strict=True)]
    seen, raised_at, false_alerts = Counter[str](), None, 0
    for step, (_, thread, flag) in enumerate(sorted(posts, key=lambda post: post[0])):
        seen[thread.name] += 1
        if any(each.state == "raised" for each in thread.observe(step * STEP_MS, flag, site)):
            raised_at = raised_at or (seen["event"] if thread is piled_on else None)
            false_alerts += thread is not piled_on
    return raised_at, false_alerts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--profile", default="fast")
    options = parser.parse_args()
    moderator, folder = Moderator(profile=options.profile), options.data / "measure"

    def flags(texts: Sequence[str]) -> list[bool]:
        return [is_flagged(each) for each in moderator.moderate(texts)]

    everyday = flags(data.everyday(options.data))
    streams: dict[str, list[bool]] = {}
    for name in EVENTS:
        with (folder / f"events/{name}.csv").open(encoding="utf-8", newline="") as table:
            streams[name] = flags([row["text"] for row in csv.DictReader(table)])
    streams["everyday comments alone"] = []
    rows = []
    for name, event in streams.items():
        runs, own = [replay(everyday, event, seed) for seed in SEEDS], event or everyday
        raised = [at for at, _ in runs if at]
        found = (
            [f"{len(raised)} of {len(runs)}", f"{min(raised)}–{max(raised)}" if raised else ""]
            if event
            else ["", ""]
        )
        rows.append(
            [name, f"{len(own):,}", f"{sum(own) / len(own):.1%}", *found, sum(false for _, false in runs)]
        )
    header = (
        f"`{options.profile}`",
        "comments",
        "flagged",
        "runs that alerted",
        "after so many comments",
        "false alerts",
    )
    publish("pile-ons", header, rows)


if __name__ == "__main__":
    main()
