"""Running a stage over Kafka records so that a bad record costs only itself."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

from aiokafka import ConsumerRecord

from agents.settings import StreamSettings
from agents.topics import Topics
from lexicons.lexicon import LexiconError
from pipeline.errors import BadRecord, DecloakError
from pipeline.records import Record, Source
from pipeline.stages import Stages

Item = TypeVar("Item")

ID_HEADER = "decloak.id"


@dataclass(frozen=True, slots=True)
class Passed:
    read: ConsumerRecord
    id: str
    source: Source
    output: Record
    value: bytes


@dataclass(frozen=True, slots=True)
class Refused:
    read: ConsumerRecord
    id: str
    source: Source
    reason: str
    detail: str


@dataclass(frozen=True, slots=True)
class Skipped:
    read: ConsumerRecord
    reason: Literal["tombstone", "skipped"]


Outcome = Passed | Refused | Skipped


def source_of(record: ConsumerRecord, replay: str | None = None) -> Source:
    return Source(record.topic, record.partition, record.offset, record.timestamp, replay)


def place(source: Source) -> str:
    return f"{source.topic}:{source.partition}:{source.offset}"


def default_id(record: ConsumerRecord) -> str:
    """A record's place, or the id that it had before it became a dead letter and was sent again."""
    for name, value in record.headers:
        if name == ID_HEADER and value:
            return value.decode(errors="replace")
    return f"{record.topic}:{record.partition}:{record.offset}"


class Step(ABC, Generic[Item]):
    """What an agent does between its two topics."""

    name: ClassVar[str]

    def __init__(self, settings: StreamSettings, stages: Stages) -> None:
        self.settings = settings
        self.stages = stages
        self.topics = Topics.of(settings)

    @property
    @abstractmethod
    def route(self) -> tuple[str, str]:
        """The topic that it reads and the topic that it writes."""

    @abstractmethod
    def decode(self, record: ConsumerRecord) -> Item | None:
        """None for a record that is none of this stage's business."""

    @abstractmethod
    def identify(self, item: Item) -> tuple[str, Source | None]: ...

    @abstractmethod
    def process(self, items: Sequence[Item]) -> Sequence[Record]: ...

    @abstractmethod
    def canaries(self) -> Sequence[Item]:
        """Known-good items that are in no cache."""

    def id_of_unread(self, record: ConsumerRecord) -> str:
        return default_id(record)

    def check_models(self) -> None:
        """Run the models that an easy comment would not reach."""

    def check(self) -> None:
        """Load the stage if need be, and raise DecloakError unless it works."""
        try:
            self._encoded(self.canaries())
            self.check_models()
        except (DecloakError, LexiconError):
            raise
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise DecloakError(
                f"The {self.name} stage fails on a known-good comment ({cause}): check its models and device."
            ) from error

    def run(self, records: Sequence[ConsumerRecord]) -> list[Outcome]:
        """One outcome for each record. Those that pass keep their order."""
        outcomes: list[Outcome] = []
        decoded = []
        for record in records:
            try:
                if record.value is None:
                    outcomes.append(Skipped(record, "tombstone"))
                elif (item := self.decode(record)) is None:
                    outcomes.append(Skipped(record, "skipped"))
                else:
                    decoded.append((record, item))
            except BadRecord as bad:
                outcomes.append(
                    Refused(record, self.id_of_unread(record), source_of(record), bad.reason, bad.detail)
                )
        if decoded:
            outcomes.extend(self._isolating(decoded))
        return outcomes

    def _encoded(self, items: Sequence[Item]) -> list[tuple[Record, bytes]]:
        return [(output, output.to_json()) for _, output in zip(items, self.process(items), strict=True)]

    def _origin(self, record: ConsumerRecord, item: Item) -> tuple[ConsumerRecord, str, Source]:
        comment_id, source = self.identify(item)
        return record, comment_id, source or source_of(record)

    def _isolating(
        self, batch: list[tuple[ConsumerRecord, Item]], suspect: bool = False
    ) -> Iterator[Passed | Refused]:
        """Halve a failing batch. A record is blamed if it fails alone, before and after the canaries pass."""
        try:
            outputs = self._encoded([item for _, item in batch])
        except DecloakError:
            raise
        except Exception as error:
            failure = _blame(error)
        else:
            yield from (Passed(*self._origin(*pair), *out) for pair, out in zip(batch, outputs, strict=True))
            return
        if len(batch) > 1:
            yield from self._isolating(batch[: len(batch) // 2])
            yield from self._isolating(batch[len(batch) // 2 :])
        elif suspect:
            yield Refused(*self._origin(*batch[0]), failure.reason, failure.detail)
        else:
            self.check()
            yield from self._isolating(batch, suspect=True)


def _blame(error: Exception) -> BadRecord:
    """An exception's message may quote the comment, so only its type and place are kept."""
    if isinstance(error, BadRecord):
        return error
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return BadRecord("stage_error", f"{type(error).__name__} in {frame.name}, line {frame.lineno}")
