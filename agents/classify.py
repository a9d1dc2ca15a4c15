"""The third agent's step: unveiled comments in, verdicts out."""

from collections.abc import Sequence

from aiokafka import ConsumerRecord

from agents.canaries import canaries_unveiled
from agents.step import Step
from pipeline.records import Record, Source, Unveiled


class ClassifyStep(Step[Unveiled]):
    name = "classify"

    @property
    def route(self) -> tuple[str, str]:
        return self.topics.unveiled, self.topics.labeled

    def decode(self, record: ConsumerRecord) -> Unveiled:
        return Unveiled.from_json(record.value)

    def identify(self, item: Unveiled) -> tuple[str, Source | None]:
        return item.id, item.source

    def process(self, items: Sequence[Unveiled]) -> Sequence[Record]:
        return self.stages.classify(items)

    def canaries(self) -> Sequence[Unveiled]:
        return canaries_unveiled()

    def check_models(self) -> None:
        self.stages.classify.check()
