"""Counters by the hour, and running totals, so that nothing has to count a million rows."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import Connection, func, select

from decloak.review.database import upsert
from decloak.review.tables import counts

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
RUNNING = -1  # the hour under which running totals are kept


def add(connection: Connection, amounts: Mapping[str, int], at: int | None = None) -> None:
    """To the hour that holds `at`, or else to the running totals."""
    hour = RUNNING if at is None else at // HOUR_MS
    rows = [{"hour": hour, "name": name, "value": amount} for name, amount in amounts.items() if amount]
    upsert(connection, counts, rows, add="value")


def running(connection: Connection) -> Counter[str]:
    rows = connection.execute(select(counts.c.name, counts.c.value).where(counts.c.hour == RUNNING))
    return Counter({row.name: row.value for row in rows})


def since(connection: Connection, time: int) -> Counter[str]:
    """From the start of the hour that holds `time`."""
    sums = select(counts.c.name, func.sum(counts.c.value)).group_by(counts.c.name)
    rows = connection.execute(sums.where(counts.c.hour >= max(time // HOUR_MS, 0)))
    return Counter({name: int(value) for name, value in rows})
