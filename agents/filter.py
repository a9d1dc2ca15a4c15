"""The second agent's step: candidates in, unveiled comments out."""

from collections.abc import Sequence

from aiokafka import ConsumerRecord

from agents.canaries import canary_matches
from agents.step import Step
from pipeline.records import Matched, Record, Source


class FilterStep(Step[Matched]):
    name = "filter"

    @property
    def route(self) -> tuple[str, str]:
        return self.topics.candidates, self.topics.unveiled

    def decode(self, record: ConsumerRecord) -> Matched:
        return Matched.from_json(record.value)

    def identify(self, item: Matched) -> tuple[str, Source | None]:
        return item.comment.id, item.comment.source

    def process(self, items: Sequence[Matched]) -> Sequence[Record]:
        return self.stages.filter(items)

    def canaries(self) -> Sequence[Matched]:
        return canary_matches()

    def check_models(self) -> None:
        self.stages.filter.check()
