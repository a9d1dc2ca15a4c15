"""What the page shows of the stream: recent verdicts, rates and common disguises, in bounded memory."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

from decloak.review.items import item_key
from pipeline.records import OPEN, Verdict, now_ms

KEPT_VERDICTS = 5_000
KEPT_CHARACTERS = 2_000_000
KEPT_DISGUISES = 2_000
SHOWN_VERDICTS = 50
SHOWN_DISGUISES = 8
BUCKET_MS = 5_000
BUCKETS = 60


class Shown(NamedTuple):
    number: int
    item: str
    verdict: Verdict
    characters: int


class Live:
    def __init__(self) -> None:
        self.seen = 0
        self._recent: deque[Shown] = deque()
        self._characters = 0
        self._rates: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._disguises: Counter[tuple[str, str, str]] = Counter()

    def add(self, verdict: Verdict) -> None:
        self.seen += 1
        characters = len(verdict.text) + len(verdict.id) + len(repr(verdict.meta))
        self._recent.append(Shown(self.seen, item_key(verdict), verdict, characters))
        self._characters += characters
        while len(self._recent) > KEPT_VERDICTS or self._characters > KEPT_CHARACTERS:
            self._characters -= self._recent.popleft().characters

        self._rates[min(verdict.processed_at, now_ms()) // BUCKET_MS][verdict.label or "unassessed"] += 1
        if len(self._rates) > BUCKETS:
            del self._rates[min(self._rates)]

        self._disguises.update((s.surface, s.word, s.cloak) for s in verdict.spans if s.cloak != OPEN)
        if len(self._disguises) > KEPT_DISGUISES:
            self._disguises = Counter(dict(self._disguises.most_common(KEPT_DISGUISES // 2)))

    def find(self, item: str) -> Verdict | None:
        return next((each.verdict for each in reversed(self._recent) if each.item == item), None)

    def latest(self, filters: Mapping[str, str]) -> list[Shown]:
        """Filtered here, so that a rare kind of verdict is not lost among the latest few."""
        matching = (each for each in reversed(self._recent) if _matches(each.verdict, filters))
        return list(islice(matching, SHOWN_VERDICTS))

    def summary(self) -> dict[str, Any]:
        now = now_ms() // BUCKET_MS
        return {
            "seen": self.seen,
            "bucket_seconds": BUCKET_MS // 1000,
            "rates": [self._rates.get(bucket, {}) for bucket in range(now - BUCKETS + 1, now + 1)],
            "cloaks": sorted({cloak for _, _, cloak in self._disguises}),
            "disguises": [
                {"surface": surface, "word": word, "cloak": cloak, "count": count}
                for (surface, word, cloak), count in self._disguises.most_common(SHOWN_DISGUISES)
            ],
        }


def _matches(verdict: Verdict, filters: Mapping[str, str]) -> bool:
    cloaks = {span.cloak for span in verdict.spans} - {OPEN}
    return (
        filters.get("label", "") in ("", verdict.label, verdict.unassessed and "unassessed")
        and filters.get("action", "") in ("", verdict.action)
        and filters.get("cloak", "") in ("", *cloaks, *(["any"] if cloaks else []))
    )
