"""Cutting a stream of comments into batches of bounded size."""

import queue
import re
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

from pipeline.records import MAX_CHARACTERS, Comment

BATCH_WEIGHT = 256
CHARACTERS_A_WEIGHT = 200
HELD_A_WEIGHT = 4_000  # characters, so that a batch holds about a million
LINGER_SECONDS = 0.02


def well_formed(text: str) -> str:
    """Half a surrogate pair, which no encoding can write, becomes U+FFFD. Offsets stay true."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def weight(comment: Comment) -> int:
    """A long comment counts as several, since it takes the time and the memory of several."""
    return 1 + min(len(comment.text), MAX_CHARACTERS) // CHARACTERS_A_WEIGHT


def held_weight(comment: Comment) -> int:
    """Its `weight`, and more for what costs memory alone: `meta`, the id, and text too long to be read."""
    held = len(comment.id) + len(comment.text) + len(repr(comment.meta))
    return weight(comment) + held // HELD_A_WEIGHT


def batches(comments: Iterable[Comment | None], limit: int = BATCH_WEIGHT) -> Iterator[list[Comment]]:
    """A None ends a batch early. If the source fails, what it gave before is still handed on."""
    batch: list[Comment] = []
    total = 0
    try:
        for comment in comments:
            if comment is not None:
                batch.append(comment)
                total += held_weight(comment)
            if batch and (comment is None or total >= limit):
                yield batch
                batch, total = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


class _ReadAhead(queue.Queue[Comment | Exception]):
    """A queue that is full by weight, not by count."""

    def _init(self, maxsize: int) -> None:
        self._items: deque[tuple[Comment | Exception, int]] = deque()
        self._total = 0

    def _qsize(self) -> int:
        return self._total

    def _put(self, item: Comment | Exception) -> None:
        self._items.append((item, held_weight(item) if isinstance(item, Comment) else 1))
        self._total += self._items[-1][1]

    def _get(self) -> Comment | Exception:
        item, size = self._items.popleft()
        self._total -= size
        return item


def with_pauses(comments: Iterable[Comment], ahead: int = BATCH_WEIGHT) -> Iterator[Comment | None]:
    """The same comments, read in a thread, with a None wherever the source keeps us waiting."""
    waiting = _ReadAhead(ahead)

    def read() -> None:
        try:
            for comment in comments:
                waiting.put(comment)
            waiting.put(StopIteration())
        except Exception as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        item = None
        with suppress(queue.Empty):
            item = waiting.get(timeout=LINGER_SECONDS)
        if item is None:
            yield None
            item = waiting.get()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        yield item
