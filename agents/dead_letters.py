"""Reading dead letters, and sending them back to the stage that refused them."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from aiokafka import ConsumerRecord
from pydantic_core import to_json

from agents.delivery import OWN_HEADERS
from agents.outbox import Outbox, Outgoing
from agents.reading import open_reader
from agents.selection import RecordSelection
from agents.settings import StreamSettings
from agents.step import ID_HEADER, place, source_of
from agents.topics import Topics
from agents.values import is_framed
from pipeline.errors import BadRecord, DecloakError

if TYPE_CHECKING:
    from agents.values.registry import Registry


@dataclass(frozen=True, slots=True)
class DeadLetter:
    record: ConsumerRecord
    id: str
    reason: str
    detail: str
    stage: str
    source: str
    truncated: bool

    @classmethod
    def of(cls, record: ConsumerRecord) -> Self:
        headers = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
        names = ("id", "reason", "detail", "stage", "source")
        notes = {name: headers.get(OWN_HEADERS + name, "") for name in names}
        return cls(record, truncated="decloak.truncated" in headers, **notes)

    def to_dict(self, registry: "Registry | None" = None) -> dict[str, object]:
        """A value that the registry can decode is shown as JSON."""
        value = self.record.value
        if registry and value is not None and is_framed(self.record):
            with suppress(BadRecord):
                value = to_json(registry.decode(self.record))

        def readable(data: bytes | None) -> str | None:
            return None if data is None else data.decode(errors="backslashreplace")

        notes = ("id", "reason", "detail", "stage", "source", "truncated")
        return {
            "schema": 1,
            **{name: getattr(self, name) for name in notes},
            "letter": place(source_of(self.record)),
            "timestamp": self.record.timestamp,
            "key": readable(self.record.key),
            "value": readable(value),
        }


async def read_dead_letters(
    settings: StreamSettings, selection: RecordSelection, **wanted: Sequence[str] | None
) -> AsyncGenerator[list[DeadLetter], None]:
    """Up to where the topic ends now. Each keyword keeps the letters with one of those values in a field."""
    async with open_reader(settings, Topics.of(settings).dead) as reader:
        async for records in selection.read(reader):
            yield [
                letter
                for letter in map(DeadLetter.of, records)
                if all(not values or getattr(letter, name) in values for name, values in wanted.items())
            ]


async def resend(
    settings: StreamSettings, outbox: Outbox, letters: Sequence[DeadLetter]
) -> list[tuple[DeadLetter, BadRecord]]:
    """Send letters again under their old ids, and return those that could not be sent."""
    failed, sending = [], {}
    for letter in letters:
        try:
            sending[await _revived(settings, letter)] = letter
        except BadRecord as fault:
            failed.append((letter, fault))
    for refused in await outbox.send(list(sending)):
        failed.append((sending[refused], BadRecord("too_large", f"it is too large for {refused.topic}")))
    return failed


async def _revived(settings: StreamSettings, letter: DeadLetter) -> Outgoing:
    topics = Topics.of(settings)
    inputs = {"match": topics.input, "filter": topics.candidates, "classify": topics.unveiled}
    if letter.stage not in inputs or letter.record.value is None:
        raise BadRecord("not_a_letter", "it names no stage, or has no value")
    record, topic = letter.record, inputs[letter.stage]
    origin, _, _ = letter.source.partition(":")
    if origin not in inputs.values() and (letter.truncated or letter.stage == "match"):
        raise BadRecord("other_input", f"it came from {origin}: name that topic with --input-topic")
    if letter.truncated:
        record, topic = await _original(settings, letter.source), origin
    headers = [(name, value) for name, value in record.headers if not name.startswith(OWN_HEADERS)]
    return Outgoing(topic, record.value, record.key, [*headers, (ID_HEADER, letter.id.encode())])


async def _original(settings: StreamSettings, source: str) -> ConsumerRecord:
    """A letter that was cut short is of no use, but the record that it came from may still be there."""
    try:
        topic, partition, offset = source.split(":")
        selection = RecordSelection(offsets={int(partition): range(int(offset), int(offset) + 1)})
        async with open_reader(settings, topic) as reader:
            found = [record async for records in selection.read(reader) for record in records]
    except (ValueError, DecloakError):
        found = []
    if not found or found[0].value is None:
        raise BadRecord("gone", f"it was cut short, and {source} can no longer be read")
    return found[0]
