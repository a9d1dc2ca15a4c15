"""Comparing shadow runs with the live one, only when someone asks, so that an unwatched one costs nothing."""

import asyncio
from contextlib import aclosing

from agents.replay.compare import Comparison
from agents.replay.shadow import compare_shadow, shadow_names
from agents.selection import RecordSelection, parse_time
from agents.settings import StreamSettings
from decloak.review import decisions
from decloak.review.errors import Unknown
from decloak.server.disagreements import Disagreements
from decloak.server.store import Store
from pipeline.records import Verdict, now_ms

MOST_KEPT = 4
KEPT_MS = 3_600_000
DECISIONS_A_TURN = 500


class ShadowComparison:
    """Of the verdicts that there were when it began. Decisions go on being added."""

    def __init__(self, settings: StreamSettings, name: str, since: str) -> None:
        self.totals = Comparison()
        self.changes = Disagreements()
        self.began_at = now_ms()
        self.is_delivered = False
        self.task = asyncio.create_task(self._compare(settings, name, RecordSelection(parse_time(since))))
        self._last_event = 0
        self._deciding = asyncio.Lock()

    async def _compare(self, settings: StreamSettings, name: str, selection: RecordSelection) -> None:
        if name not in await shadow_names(settings):
            raise Unknown(
                "unknown_shadow", "there is no such shadow run; start it with `decloak run --shadow`"
            )
        batches = compare_shadow(settings, name, settings.labeled_topic, selection, self.totals)
        async with aclosing(batches):
            async for pairs in batches:
                self.changes.add(pairs)

    async def add_decisions(self, store: Store) -> None:
        async with self._deciding:
            while touched := await store.read(decisions.touched_after, self._last_event, DECISIONS_A_TURN):
                self.changes.decide({item: standing for _, item, standing in touched})
                self._last_event = touched[-1][0]


class Shadows:
    def __init__(self, settings: StreamSettings) -> None:
        self._settings = settings
        self._kept: dict[tuple[str, str], ShadowComparison] = {}

    async def comparison(
        self, name: str, since: str, max_age: float, wait_seconds: float | None
    ) -> ShadowComparison | None:
        """None if it is not ready in time. It then goes on, and the next to ask gets it whatever its age."""
        key = name, since
        kept = self._kept.get(key)
        if kept is None or (kept.is_delivered and now_ms() - kept.began_at >= max_age * 1000):
            kept = self._begin(key)
        await asyncio.wait([kept.task], timeout=wait_seconds)
        if not kept.task.done() or kept.task.cancelled():
            return None
        if kept.task.exception():
            self._drop(key, kept)
        kept.task.result()
        kept.is_delivered = True
        return kept

    def _begin(self, key: tuple[str, str]) -> ShadowComparison:
        self._kept.pop(key, None)
        if len(self._kept) >= MOST_KEPT:
            self._drop(*next(iter(self._kept.items())))
        self._kept[key] = begun = ShadowComparison(self._settings, *key)
        return begun

    def _drop(self, key: tuple[str, str], comparison: ShadowComparison) -> None:
        comparison.task.cancel()
        if self._kept.get(key) is comparison:
            del self._kept[key]

    def live_verdict(self, item: str) -> Verdict | None:
        """The store keeps few allowed comments, and a moderator may decide one that a shadow would block."""
        return next(filter(None, (each.changes.live_verdict(item) for each in self._kept.values())), None)

    async def expire_regularly(self) -> None:
        """Comparisons hold comments, which no setting of the store governs."""
        try:
            while True:
                await asyncio.sleep(60)
                for key, each in list(self._kept.items()):
                    if each.task.done() and now_ms() - each.began_at > KEPT_MS:
                        self._drop(key, each)
        finally:
            for each in self._kept.values():
                each.task.cancel()
