"""The replay itself: plan the range once, then read, moderate, write and note progress."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

import structlog

from agents.delivery import deliver, log_outcomes
from agents.match import MatchStep
from agents.outbox import open_outbox
from agents.reading import open_reader
from agents.replay.checkpoint import Progress
from agents.replay.compare import Disagreement, differing
from agents.replay.index import VerdictIndex
from agents.selection import RecordSelection
from agents.settings import StreamSettings
from agents.step import Passed, Refused, Skipped
from agents.topics import create_topics
from pipeline.errors import DecloakError
from pipeline.records import Comment, Record, Source, Verdict
from pipeline.stages import Stages

log = structlog.get_logger()

BATCH_RECORDS = 256


class ReplayedBatch(NamedTuple):
    verdicts: Sequence[Verdict] = ()
    refused: Sequence[Refused] = ()
    disagreements: Sequence[Disagreement] = ()


class ReplayStep(MatchStep):
    name = "replay"

    def process(self, items: Sequence[Comment]) -> Sequence[Record]:
        return self.stages.moderate(items)

    def check_models(self) -> None:
        self.stages.filter.check()
        self.stages.classify.check()


@dataclass(frozen=True, slots=True)
class Replay:
    settings: StreamSettings
    stages: Stages
    name: str
    topic: str
    to_topic: str | None = None
    against: str | Path | None = None

    async def plan(self, job: str, selection: RecordSelection) -> Progress:
        async with open_reader(self.settings, self.topic) as reader:
            ranges = await selection.ranges(reader)
        left = {partition: (offsets.start, offsets.stop) for partition, offsets in ranges.items()}
        total = sum(map(len, ranges.values()))
        return Progress(
            job=job, since=selection.since, until=selection.until, left=left, total=total, lost=reader.lost
        )

    async def run(self, progress: Progress) -> AsyncGenerator[ReplayedBatch, None]:
        """Yield each batch once `to_topic` has it. `progress` then counts that batch as done."""
        step = ReplayStep(self.settings, self.stages)
        step.replay = self.name
        times = RecordSelection(progress.since, progress.until)
        async with AsyncExitStack() as stack:
            reader = await stack.enter_async_context(open_reader(self.settings, self.topic))
            await asyncio.to_thread(step.check)
            (canary, *_) = await asyncio.to_thread(self.stages.moderate, step.canaries())
            _require_same_versions(progress, canary.versions)
            if self.to_topic:
                dead_topic = f"{self.to_topic}.dead"
                await create_topics(self.settings, [self.to_topic, dead_topic])
                outbox = await stack.enter_async_context(open_outbox(self.settings))
            if self.against:
                ranges = progress.ranges

                def is_in_range(source: Source) -> bool:
                    return source.topic == self.topic and source.offset in ranges.get(source.partition, ())

                earlier = stack.enter_context(closing(VerdictIndex(is_in_range)))
                await earlier.load(self.settings, self.against, progress.since)
            yield ReplayedBatch()  # the set-up works, so the caller may now replace an old output

            lost_before = progress.lost
            async for records, left in reader.read(progress.ranges, BATCH_RECORDS):
                records = [record for record in records if times.admits(record)]
                outcomes = await asyncio.to_thread(step.run, records)
                if self.to_topic:
                    outcomes = await deliver(outbox, outcomes, step.name, self.to_topic, dead_topic)
                    log_outcomes(outcomes, step.name)
                verdicts = [cast(Verdict, each.output) for each in outcomes if isinstance(each, Passed)]
                refused = [each for each in outcomes if isinstance(each, Refused)]
                skips = [each.reason for each in outcomes if isinstance(each, Skipped)]
                pairs = [(earlier.find(verdict), verdict) for verdict in verdicts if self.against]
                disagreements = progress.comparison.add(pairs)
                progress.verdicts += len(verdicts)
                progress.refused += len(refused)
                progress.tombstones += skips.count("tombstone")
                progress.skipped += skips.count("skipped")
                progress.lost = lost_before + reader.lost
                progress.left = {number: (offsets.start, offsets.stop) for number, offsets in left.items()}
                yield ReplayedBatch(verdicts, refused, disagreements)


def _require_same_versions(progress: Progress, versions: dict[str, str]) -> None:
    """The settings name files, and those may hold something else by the time that a replay resumes."""
    versions = {name: version for name, version in versions.items() if name != "decloak"}
    if progress.verdicts and not progress.versions:
        log.warning("the checkpoint names no versions; if a lexicon or a model has changed, add --restart")
    elif progress.verdicts and (names := differing(progress.versions, versions)):
        changes = "; ".join(
            f"{name} was {progress.versions.get(name, 'none')}, is {versions.get(name, 'none')}"
            for name in names
        )
        raise DecloakError(
            f"This replay began with other versions ({changes}), and carrying on would mix them. "
            "Put those back, or add --restart."
        )
    progress.versions = versions
