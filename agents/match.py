"""The first agent's step: comments in, candidates out."""

from collections.abc import Sequence
from contextlib import suppress

from aiokafka import ConsumerRecord

from agents.canaries import canary_comments
from agents.step import Step, default_id, source_of
from pipeline.comments import decode_json, read_comment
from pipeline.errors import BadRecord
from pipeline.records import Comment, Record, Source


class MatchStep(Step[Comment]):
    name = "match"
    replay: str | None = None

    @property
    def route(self) -> tuple[str, str]:
        return self.topics.input, self.topics.candidates

    def decode(self, record: ConsumerRecord) -> Comment:
        settings, source = self.settings, source_of(record, self.replay)
        if settings.value_format == "json":
            fields = decode_json(record.value)
            return read_comment(fields, default_id(record), settings.text_field, settings.id_field, source)
        try:
            return Comment(default_id(record), record.value.decode(), source=source)
        except UnicodeDecodeError as error:
            raise BadRecord("not_utf8", f"byte {error.start} of the value is not UTF-8") from None

    def id_of_unread(self, record: ConsumerRecord) -> str:
        """A record that lacks only its text still has an id of its own."""
        text_field, id_field = self.settings.text_field, self.settings.id_field
        with suppress(BadRecord):
            if isinstance(fields := decode_json(record.value), dict):
                return read_comment(fields | {text_field: ""}, default_id(record), text_field, id_field).id
        return default_id(record)

    def identify(self, item: Comment) -> tuple[str, Source | None]:
        return item.id, item.source

    def process(self, items: Sequence[Comment]) -> Sequence[Record]:
        return self.stages.match(items)

    def canaries(self) -> Sequence[Comment]:
        return canary_comments()
