"""The topics' names, and creating those that are missing."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import TopicAlreadyExistsError, for_code

from agents.connection import connected
from agents.settings import StreamSettings
from pipeline.errors import DecloakError

BROKERS_DEFAULT = -1


@dataclass(frozen=True, slots=True)
class Topics:
    input: str
    candidates: str
    unveiled: str
    labeled: str
    dead: str
    feedback: str

    @classmethod
    def of(cls, settings: StreamSettings) -> Self:
        ours = [
            f"{settings.prefix}.{end}" for end in ("candidates", "unveiled", "labeled", "dead", "feedback")
        ]
        return cls(settings.input_topic or settings.prefix, *ours)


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


async def create_topics(settings: StreamSettings, names: Iterable[str]) -> None:
    """Create the topics that are missing, and return once the broker lists them all."""
    async with connected(AIOKafkaAdminClient, settings) as admin:
        missing = set(names) - set(await admin.list_topics())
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
            if missing <= set(await admin.list_topics()):
                return
            await asyncio.sleep(0.1)
        raise DecloakError(f"Kafka does not list {', '.join(sorted(missing))}: check this user's rights.")
