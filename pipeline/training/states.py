"""A frozen encoder's hidden states on disk: computed once for all epochs, and kept across an interruption."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

import numpy as np

from pipeline.classifying.encoded import FrozenEmbedding
from pipeline.classifying.inputs import stack
from pipeline.classifying.passages import Passage
from pipeline.training.progress import tracked

CHUNK = 256


class StateStore:
    def __init__(self, path: Path, width: int) -> None:
        self._width = width
        self._database = sqlite3.connect(path, timeout=60)
        self._database.execute("PRAGMA page_size = 32768")
        self._database.execute("CREATE TABLE IF NOT EXISTS states (row BLOB PRIMARY KEY, hidden BLOB)")

    def fill(
        self, rows: Sequence[np.ndarray], encode: Callable[[list[np.ndarray]], list[np.ndarray]]
    ) -> None:
        stored = {key for (key,) in self._database.execute("SELECT row FROM states")}
        missing = sorted({key: ids for ids in rows if (key := _key(ids)) not in stored}.values(), key=len)
        # Strided by chunk, so that the estimate of the time left is not misled by the short rows.
        starts = sorted(range(0, len(missing), CHUNK), key=lambda start: start // CHUNK % 7)
        for start in tracked(starts, "Encoding"):
            chunk = missing[start : start + CHUNK]
            states = (hidden.astype(np.float16).tobytes() for hidden in encode(chunk))
            with self._database:
                self._database.executemany(
                    "INSERT OR IGNORE INTO states VALUES (?, ?)", zip(map(_key, chunk), states, strict=True)
                )

    def get(self, ids: np.ndarray) -> np.ndarray:
        (hidden,) = self._database.execute("SELECT hidden FROM states WHERE row = ?", [_key(ids)]).fetchone()
        return np.frombuffer(hidden, np.float16).reshape(-1, self._width)

    def close(self) -> None:
        self._database.close()


@contextmanager
def remembering(embedding: FrozenEmbedding, passages: Sequence[Passage], work: Path) -> Iterator[None]:
    """Within this, only these passages can be read, and each is encoded once."""
    if embedding.choice.trained_layers:
        yield
        return
    path = work / f"states-{embedding.reader.version}-{embedding.choice.layers}.sqlite"
    with closing(StateStore(path, len(embedding.probe))) as store:
        store.fill(
            [embedding.row(passage).ids for passage in passages],
            lambda rows: [states.cpu().numpy() for states in embedding.encode(rows)],
        )
        embedding.states_from = lambda rows: stack(list(map(store.get, rows)), embedding.probe.device).float()
        try:
            yield
        finally:
            embedding.states_from = None


def _key(ids: np.ndarray) -> bytes:
    return sha256(ids.tobytes()).digest()[:16]
