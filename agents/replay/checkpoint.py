"""How far a replay has got, kept in a file so that the same command carries on after a kill."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from agents.replay.compare import Comparison
from pipeline.errors import DecloakError


class Progress(BaseModel):
    version: Literal[1] = 1
    job: str
    since: int | None  # fixed here, because "2h" means another time when the replay resumes
    until: int | None
    left: dict[int, tuple[int, int]]
    total: int
    verdicts: int = 0
    refused: int = 0
    tombstones: int = 0
    skipped: int = 0
    lost: int = 0
    output_bytes: int = 0
    changes_bytes: int = 0
    comparison: Comparison = Comparison()
    versions: dict[str, str] = {}  # of its verdicts; an older checkpoint has none

    @property
    def ranges(self) -> dict[int, range]:
        return {partition: range(*ends) for partition, ends in self.left.items()}

    @property
    def done(self) -> int:
        return self.total - sum(map(len, self.ranges.values()))


def load_progress(path: Path, job: str) -> Progress | None:
    try:
        progress = Progress.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise DecloakError(f"{path} is not a replay's checkpoint: name another, or add --restart.") from None
    if progress.job != job:
        raise DecloakError(f"{path} belongs to another replay: name another checkpoint, or add --restart.")
    return progress


def save_progress(path: Path, progress: Progress) -> None:
    draft = path.with_name(path.name + ".new")
    with draft.open("wb") as file:
        file.write(progress.model_dump_json().encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
