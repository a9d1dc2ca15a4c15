"""A file that a killed command goes on writing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pipeline.errors import DecloakError


def is_resumable(path: Path) -> bool:
    """What went to a pipe cannot be taken back."""
    return path.is_file() or not path.exists()


@contextmanager
def cut_back(path: Path, kept: int) -> Iterator[IO[bytes]]:
    """The file with only its first `kept` bytes, so that it holds each record once. It is at its start."""
    if kept and (not path.exists() or path.stat().st_size < kept):
        raise DecloakError(f"{path} has lost what this replay wrote to it: add --restart.")
    with path.open("r+b" if kept else "wb") as file:
        if kept:
            file.truncate(kept)
        yield file


def synced_size(file: IO[bytes]) -> int:
    os.fsync(file.fileno())
    return file.tell()
