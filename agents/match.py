"""The first agent's step: comments in, candidates out."""

from collections.abc import Sequence
from contextlib import suppress

from aiokafka import ConsumerRecord

from agents.canaries import canary_comments
from agents.settings import StreamSettings
from agents.step import Step, default_id, source_of
from agents.values import ValueDecoder
from pipeline.comments import read_comment
from pipeline.errors import BadRecord
from pipeline.records import Comment, Record, Source
from pipeline.stages import Stages


class MatchStep(Step[Comment]):
    name = "match"
    replay: str | None = None

    def __init__(self, settings: StreamSettings, stages: Stages) -> None:
        super().__init__(settings, stages)
        self._values = ValueDecoder(settings)

    @property
    def route(self) -> tuple[str, str]:
        return self.topics.input, self.topics.candidates

    def decode(self, record: ConsumerRecord) -> Comment | None:
        settings, fields = self.settings, self._values.fields(record)
        if not self._values.wants(fields):
            return None
        source = source_of(record, self.replay)
        return read_comment(fields, default_id(record), settings.text_field, settings.id_field, source)

    def id_of_unread(self, record: ConsumerRecord) -> str:
        """A record that lacks only its text still has an id of its own."""
        text_field, id_field = self.settings.text_field, self.settings.id_field
        with suppress(BadRecord):
            if isinstance(fields := self._values.fields(record), dict):
                return read_comment(fields | {text_field: ""}, default_id(record), text_field, id_field).id
        return default_id(record)

    def identify(self, item: Comment) -> tuple[str, Source | None]:
        return item.id, item.source

    def process(self, items: Sequence[Comment]) -> Sequence[Record]:
        return self.stages.match(items)

    def canaries(self) -> Sequence[Comment]:
        return canary_comments()
