"""Real workers in threads of the test's process, with a hook in front of each real stage."""

import asyncio
import threading
from concurrent.futures import Future
from functools import cache

from prometheus_client.parser import text_string_to_metric_families

from agents.worker import STEPS, Worker
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from tests.support.outside import http_get, wait_for

DELIVERIES = ["at-least-once", "exactly-once"]
_LOCKS = {name: threading.Lock() for name in STEPS}


@cache
def fast_stages():
    return Stages(PipelineSettings(profile="fast", threads=1))


def comments(count, start=0):
    return [{"id": str(number), "text": f"第{number}条评论"} for number in range(start, start + count)]


def in_partition(number, values):
    return [(value, {"partition": number}) for value in values]


def matched_ids(kafka, prefix):
    return sorted(int(each["comment"]["id"]) for each in kafka.values(f"{prefix}.candidates"))


def probes(running):
    port = running.until(lambda: running.worker.health_port)
    return http_get(port, "/healthz")[0], http_get(port, "/readyz")[0]


def metric(running, name, **labels):
    families = text_string_to_metric_families(http_get(running.worker.health_port, "/metrics")[1])
    samples = [sample for family in families for sample in family.samples if sample.name == f"decloak_{name}"]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def text_of(item):
    return getattr(item, "comment", item).text


def is_canary(items):
    return all(getattr(item, "comment", item).source is None for item in items)


class Hooked:
    """Calls `hooks[stage](items)`, which may raise or wait, before the stage itself."""

    def __init__(self, **hooks):
        self._hooks = hooks

    def __getattr__(self, name):
        def stage(items):
            self._hooks.get(name, len)(items)
            with _LOCKS[name]:
                return getattr(fast_stages(), name)(items)

        stage.check = lambda: getattr(fast_stages(), name).check()
        return stage


class BatchGate:
    """A hook that lets `batches` through, then holds the next until it is opened."""

    def __init__(self, batches=0):
        self.reached, self.opened = threading.Event(), threading.Event()
        self.let_through = 0
        self._batches = batches

    def __call__(self, items):
        if is_canary(items):
            return
        self._batches -= 1
        if self._batches >= 0:
            self.let_through += len(items)
        else:
            self.reached.set()
            assert self.opened.wait(240)


class Running:
    def __init__(self, settings, names, stages):
        self.worker = Worker(settings, stages, names)
        self.ended = Future()
        self._loop = None
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self):
        async def main():
            self._loop = asyncio.get_running_loop()
            try:
                self.ended.set_result(await self.worker.run())
            except Exception as error:
                self.ended.set_exception(error)

        asyncio.run(main())

    def until(self, condition):
        """Wait for a condition, but raise the worker's fault as soon as it has one."""
        return wait_for(lambda: (self.ended.done() and self.ended.result()) or condition())

    def ready(self):
        self.until(self.worker.ready.is_set)
        return self

    def ask_to_stop(self):
        if not self.ended.done():
            wait_for(lambda: self._loop).call_soon_threadsafe(self.worker.stop)

    def stop(self):
        self.ask_to_stop()
        self.ended.result(120)

    def failure(self):
        return self.ended.exception(240)
