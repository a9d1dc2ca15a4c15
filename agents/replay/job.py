"""The replay itself: plan the range once, then read, moderate, write and note progress."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from agents.delivery import deliver, log_outcomes
from agents.match import MatchStep
from agents.outbox import open_outbox
from agents.reading import open_reader
from agents.replay.checkpoint import Progress
from agents.replay.compare import EarlierVerdicts
from agents.selection import RecordSelection
from agents.settings import StreamSettings
from agents.step import Passed, Refused, Skipped
from agents.topics import create_topics
from pipeline.records import Comment, Record, Verdict
from pipeline.stages import Stages

BATCH_RECORDS = 256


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

    async def run(self, progress: Progress) -> AsyncGenerator[tuple[list[Verdict], list[Refused]], None]:
        """Yield each batch once `to_topic` has it. `progress` then counts that batch as done."""
        step = ReplayStep(self.settings, self.stages)
        step.replay = self.name
        times = RecordSelection(progress.since, progress.until)
        async with AsyncExitStack() as stack:
            reader = await stack.enter_async_context(open_reader(self.settings, self.topic))
            await asyncio.to_thread(step.check)
            if self.to_topic:
                dead_topic = f"{self.to_topic}.dead"
                await create_topics(self.settings, [self.to_topic, dead_topic])
                outbox = await stack.enter_async_context(open_outbox(self.settings))
            if self.against:
                earlier = EarlierVerdicts(self.topic, progress.ranges)
                stack.callback(earlier.close)
                await earlier.load(self.settings, self.against, progress.since)
            yield [], []  # the set-up works, so the caller may now replace an old output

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
                for verdict in verdicts if self.against else ():
                    progress.comparison.add(verdict, earlier.find(verdict))
                progress.verdicts += len(verdicts)
                progress.refused += len(refused)
                progress.tombstones += skips.count("tombstone")
                progress.skipped += skips.count("skipped")
                progress.lost = lost_before + reader.lost
                progress.left = {number: (offsets.start, offsets.stop) for number, offsets in left.items()}
                yield verdicts, refused
