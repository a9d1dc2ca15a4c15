"""A value loaded from files, which follows edits to them."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import structlog

T = TypeVar("T")
log = structlog.get_logger()

LOOKS_A_SETTLING = 10  # at most; an edit newer than the last look has not settled yet


class Stamp(NamedTuple):
    inode: int
    size: int
    modified_ns: int
    changed_ns: int


class Watched(Generic[T]):
    """A fault in the first load is raised. After that, the last good value stays in use.

    An edit is read once the files have been still for `settle` seconds, because the first half of a
    list is a valid list too.
    """

    def __init__(self, paths: Sequence[Path], load: Callable[[], T], *, settle: float = 0.5) -> None:
        self._paths = tuple(paths)
        self._load = load
        self._settle = settle
        self._lock = threading.Lock()
        self._tried = self._seen = self._stamps()
        self._seen_at = time.monotonic()
        self._next_look = 0.0
        self._value = load()

    def current(self) -> T:
        """The same object until an edit is loaded. A look costs one `stat` a file."""
        with self._lock:
            if (now := time.monotonic()) < self._next_look:
                return self._value
            self._next_look = now + self._settle / LOOKS_A_SETTLING
            stamps = self._stamps()
            if stamps != self._tried and self._settled(stamps):
                self._reload(stamps)
            return self._value

    def _stamps(self) -> list[Stamp | None]:
        return [_stamp(path) for path in self._paths]

    def _settled(self, stamps: list[Stamp | None]) -> bool:
        if stamps != self._seen:
            self._seen, self._seen_at = stamps, time.monotonic()
        # The files' age serves a caller who comes seldom; our own clock serves when theirs runs ahead.
        age = min(time.time() - stamp.changed_ns / 1e9 if stamp else 0.0 for stamp in stamps)
        return max(age, time.monotonic() - self._seen_at) >= self._settle

    def _reload(self, stamps: list[Stamp | None]) -> None:
        self._tried = stamps
        files = [str(path) for path in self._paths]
        try:
            value = self._load()
        except Exception as error:  # whatever is wrong with an edit, it must not stop a worker
            log.error("edit refused; the last good version stays in use", files=files, error=str(error))
            return
        if self._stamps() == stamps:  # otherwise it was written to while we read, and is read again later
            self._value = value
            log.info("reloaded", files=files)


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
