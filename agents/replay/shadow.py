"""Comparing a shadow run with the live one. Both have their verdicts on a topic, so no model runs."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import closing
from itertools import islice
from pathlib import Path

from agents.replay.compare import Comparison, Disagreement
from agents.replay.index import TURN, VerdictIndex
from agents.selection import RecordSelection
from agents.settings import SHADOW_NAME, StreamSettings
from agents.topics import existing_topics
from pipeline.records import Source


async def shadow_names(settings: StreamSettings) -> list[str]:
    pattern = re.compile(rf"{re.escape(settings.prefix)}\.shadow\.({SHADOW_NAME})")
    return sorted(found[1] for found in map(pattern.fullmatch, await existing_topics(settings)) if found)


async def compare_shadow(
    settings: StreamSettings, name: str, against: str | Path, selection: RecordSelection, into: Comparison
) -> AsyncGenerator[list[Disagreement], None]:
    """Count each comment of the selection that the shadow has judged, once however often it was delivered."""
    with (
        closing(VerdictIndex(lambda source: _is_selected(source, selection))) as shadow,
        closing(VerdictIndex(shadow.has)) as live,
    ):
        await shadow.load(settings, settings.for_shadow(name).labeled_topic, selection.since)
        if shadow.oldest is not None:
            await live.load(settings, against, shadow.oldest)
        yield []  # both could be read, so the caller may now replace an old output
        verdicts = iter(shadow)
        while batch := list(islice(verdicts, TURN)):
            yield into.add((live.find(verdict), verdict) for verdict in batch)
            await asyncio.sleep(0)


def _is_selected(source: Source, selection: RecordSelection) -> bool:
    offsets = selection.offsets.get(source.partition, selection.offsets.get(None, ()))
    share, shares = selection.share
    in_offsets = not selection.offsets or source.offset in offsets
    return in_offsets and source.partition % shares == share - 1 and selection.admits(source)
