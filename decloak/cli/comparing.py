"""`decloak replay`'s comparisons: which side moderators took, and the file of changed comments."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, aclosing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from decloak.files.changes import ChangeWriter
from decloak.files.resumable import cut_back, is_resumable, synced_size
from decloak.settings import Settings, SettingsError
from pipeline.errors import DecloakError

if TYPE_CHECKING:
    from agents.replay.compare import Comparison, Disagreement
    from agents.selection import RecordSelection
    from decloak.review.records import Decision


@contextmanager
def judging(
    comparison: "Comparison", decisions: Mapping[str, "Decision"], path: Path | None, kept: int = 0
) -> Iterator[Callable[[Sequence["Disagreement"]], int]]:
    """Gives a function that counts and writes disagreements, and returns how much of the file is safe."""
    from decloak.review.items import item_key
    from decloak.review.sides import SIDES, ChangedComment

    if path and path.suffix.lower() in (".xlsx", ".xls"):
        raise SettingsError(f"--changes {path}: workbooks are not written; name a .csv file for Excel")
    comparison.right = dict.fromkeys(SIDES, 0) | comparison.right
    with ExitStack() as stack:
        if path:
            file = stack.enter_context(cut_back(path, kept))
            if kept:
                file.seek(0, os.SEEK_END)
            writer = ChangeWriter(file, is_csv=path.suffix.lower() == ".csv", resumed=bool(kept))

        def judge(pairs: Sequence["Disagreement"]) -> int:
            changes = [ChangedComment.of(pair, decisions.get(item_key(pair.after))) for pair in pairs]
            for change in changes:
                comparison.right[change.right] += 1
            if path is None:
                return 0
            writer.write(changes)
            return synced_size(file) if is_resumable(path) else 0

        yield judge


async def compare_with_shadow(
    settings: Settings, name: str, against: str | Path, selection: "RecordSelection", path: Path | None
) -> "Comparison":
    from agents.replay.compare import Comparison
    from agents.replay.shadow import compare_shadow, shadow_names
    from decloak.review.sides import published_decisions

    if name not in (names := await shadow_names(settings)):
        others = f"only {', '.join(names)}" if names else f"start it with `decloak run --shadow {name}`"
        raise DecloakError(f"{settings.prefix} has no shadow run named {name}: {others}.")
    comparison, decisions = Comparison(), await published_decisions(settings)
    async with aclosing(compare_shadow(settings, name, against, selection, comparison)) as batches:
        await anext(batches)
        with judging(comparison, decisions, path) as judge:
            async for pairs in batches:
                if pairs:
                    judge(pairs)
    return comparison
