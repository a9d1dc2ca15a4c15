"""A worker process: some of the three agents, their health, and an orderly stop."""

import asyncio
import tempfile
from collections.abc import Collection
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import structlog
from aiokafka.errors import KafkaError

from agents.agent import ModelThread, StageAgent
from agents.classify import ClassifyStep
from agents.filter import FilterStep
from agents.health import StageHealth, serve_health
from agents.match import MatchStep
from agents.metrics import Metrics
from agents.outbox import open_outbox
from agents.settings import StreamSettings
from agents.step import Step
from agents.topics import Topics, create_topics, watch_topics
from agents.tuning import freeze_models, tuned_for_streaming
from pipeline.errors import DecloakError
from pipeline.stages import Stages

log = structlog.get_logger()

STEPS: dict[str, type[Step[Any]]] = {step.name: step for step in (MatchStep, FilterStep, ClassifyStep)}


class Worker:
    def __init__(self, settings: StreamSettings, stages: Stages, names: Collection[str] = STEPS) -> None:
        self.settings = settings
        self.ready = asyncio.Event()
        self.health_port: int | None = None
        self._steps = [step(settings, stages) for name, step in STEPS.items() if name in names]
        self._topics = {Topics.of(settings).dead, *(topic for step in self._steps for topic in step.route)}
        self._agents: list[StageAgent] = []
        self._gave_up = False
        self._stopping = asyncio.Event()

    @property
    def left_work_behind(self) -> bool:
        """After `run`: whether a load, a batch or a Faust app still runs, and would hold up an exit."""
        return self._gave_up or any(agent.busy for agent in self._agents)

    def stop(self) -> None:
        """Make `run` finish the batches in hand, commit them and return."""
        self._stopping.set()

    async def run(self) -> None:
        """Consume until stopped. The worker's own fault is raised, with its batch left uncommitted."""
        topics = Topics.of(self.settings)
        if topics.input in (topics.candidates, topics.unveiled, topics.labeled, topics.dead):
            raise DecloakError(f"The agents write {topics.input}, so reading it would loop: change --prefix.")
        await create_topics(self.settings, self._topics)
        async with AsyncExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="decloak-")))
            outbox = await stack.enter_async_context(open_outbox(self.settings, patient=True))
            metrics = Metrics()
            thread = ModelThread()
            stack.callback(thread.shutdown, wait=False)
            stack.enter_context(tuned_for_streaming())
            agents = self._agents = [
                StageAgent(step, outbox, metrics, thread, scratch) for step in self._steps
            ]
            health = [StageHealth(agent, metrics) for agent in agents]
            self.health_port = await stack.enter_async_context(serve_health(self.settings, health, metrics))
            log.info("starting", stages=[each.name for each in health], health_port=self.health_port)
            consuming = asyncio.create_task(self._consume(agents, health, metrics))
            stopping = asyncio.create_task(self._stopping.wait())
            try:
                await asyncio.wait([consuming, stopping], return_when=asyncio.FIRST_COMPLETED)
            finally:
                failure = consuming.exception() if consuming.done() else None
                consuming.cancel()
                stopping.cancel()
                late_failure = await self._drain(agents)
        failure = failure or late_failure
        if isinstance(failure, KafkaError):
            raise DecloakError(
                f"Kafka refused the consumer ({failure}): check --group, --session-seconds and its rights."
            )
        if failure:
            raise failure
        log.info("stopped")

    async def _consume(self, agents: list[StageAgent], health: list[StageHealth], metrics: Metrics) -> None:
        for agent in agents:
            await agent.load()  # before joining, so that a worker that cannot work takes no partitions
        freeze_models()
        work = [
            *(agent.run() for agent in agents),
            *(each.watch() for each in health),
            self._announce(health),
            watch_topics(self.settings, self._topics, metrics.deleted_topics.inc),
        ]
        tasks = [asyncio.create_task(each) for each in work]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _announce(self, health: list[StageHealth]) -> None:
        while any(each.state() != "consuming" for each in health):
            await asyncio.sleep(0.05)
        log.info("ready")
        self.ready.set()

    async def _drain(self, agents: list[StageAgent]) -> BaseException | None:
        stops = [asyncio.create_task(agent.stop()) for agent in agents]
        done, late = await asyncio.wait(stops, timeout=self.settings.drain_seconds)
        failures = [failure for stop in done if (failure := stop.exception())]
        if late:
            self._gave_up = True
            failures.append(
                DecloakError(
                    f"Could not stop within {self.settings.drain_seconds:g} s: check the broker. "
                    "Nothing is lost; the next worker repeats the unconfirmed records."
                )
            )
        return next(iter(failures), None)
