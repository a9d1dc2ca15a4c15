"""The topics' names, and creating those that are missing or get deleted."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Self

import structlog
from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import TopicAlreadyExistsError, for_code

from agents.connection import METADATA_SECONDS, connected
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

log = structlog.get_logger()

BROKERS_DEFAULT = -1
DELETED_SECONDS = 2  # for a moment, one broker may not know a topic that another has just made
RECREATE_SECONDS = 2 * METADATA_SECONDS + 2  # by when every worker has forgotten its offsets in the old one


@dataclass(frozen=True, slots=True)
class Topics:
    input: str
    candidates: str
    unveiled: str
    labeled: str
    dead: str
    feedback: str
    decisions: str
    alerts: str

    @classmethod
    def of(cls, settings: StreamSettings) -> Self:
        ours = {
            end: f"{settings.prefix}.{end}"
            for end in ("candidates", "unveiled", "dead", "feedback", "decisions", "alerts")
        }
        return cls(input=settings.input_topic or settings.prefix, labeled=settings.labeled_topic, **ours)


def _new_topic(name: str, settings: StreamSettings) -> NewTopic:
    config = {"cleanup.policy": "delete"}  # compaction would keep only one comment a key
    for entry in settings.topic_config:
        key, equals, value = entry.partition("=")
        if not equals:
            raise DecloakError(f"topic_config takes KEY=VALUE, such as retention.ms=86400000, not {entry!r}.")
        config[key.strip()] = value.strip()
    topic = NewTopic(name, settings.partitions, 1, topic_configs=config)
    topic.replication_factor = settings.replication or BROKERS_DEFAULT  # the constructor refuses -1
    return topic


async def existing_topics(settings: StreamSettings) -> set[str]:
    async with connected(AIOKafkaAdminClient, settings) as admin:
        return (await admin._client.fetch_all_metadata()).topics()


async def create_topics(settings: StreamSettings, names: Iterable[str]) -> None:
    """Create the topics that are missing, and return once the broker lists them all."""
    async with connected(AIOKafkaAdminClient, settings) as admin:

        async def listed() -> set[str]:
            """`list_topics` asks one broker, and fails if that one is down."""
            return (await admin._client.fetch_all_metadata()).topics()

        missing = set(names) - await listed()
        if not missing:
            return
        response = await admin.create_topics([_new_topic(name, settings) for name in sorted(missing)])
        for name, code, *message in response.topic_errors:
            if code not in (0, TopicAlreadyExistsError.errno):
                raise DecloakError(
                    f"Cannot create the topic {name} ({for_code(code).__name__}: {message[0]}). "
                    "Create it yourself, or change partitions, replication or topic_config."
                )
        for _ in range(300):
            if missing <= await listed():
                return
            await asyncio.sleep(0.1)
        raise DecloakError(f"Kafka does not list {', '.join(sorted(missing))}: check this user's rights.")


async def watch_topics(settings: StreamSettings, names: Collection[str], deleted: Callable[[], None]) -> None:
    """Report each topic that is deleted, and make it again unless it is the input, which is not ours."""
    missing_since: dict[str, float] = {}
    reported: set[str] = set()
    async with connected(AIOKafkaProducer, settings) as producer:
        client = producer.client
        await client.set_topics(names)
        while True:
            await asyncio.sleep(1)
            missing = {name for name in names if not client.cluster.partitions_for_topic(name)}
            if missing and not await client.force_metadata_update():
                missing = set()  # an outage, in which nothing can be known or made
            now = time.monotonic()
            missing_since = {name: missing_since.get(name, now) for name in missing}
            reported &= missing
            for name, since in missing_since.items():
                if now - since >= DELETED_SECONDS and name not in reported:
                    log.error("topic_deleted", topic=name)
                    reported.add(name)
                    deleted()
                if now - since >= RECREATE_SECONDS and name != Topics.of(settings).input:
                    await create_topics(settings, [name])
