"""The fault run's input: keyed comments among bad records, tombstones, aborted records and offset gaps."""

import itertools
import json
import random
from typing import Any

from tests.support.outside import Kafka, wait_for

OPENINGS = ["今天天气不错", "这部电影我看了两遍", "快递到得很快", "楼上说的有道理", "well", "see you at noon"]
ENDINGS = ["你就是个辣鸡", "真是个沙比", "房间很干净", "你这个蠢.货", "明天预计会下雨", "you 1d10t", "谢谢"]
BAD = [b"{not json", b"\xff\xfe", b"[1, 2]", b'{"id": 7}', b'{"text": null}', b"", None]
KEYS = 200


def numbered_text(number: int) -> str:
    return f"{OPENINGS[number % len(OPENINGS)]} {number}，{ENDINGS[number % len(ENDINGS)]}"


class Workload:
    def __init__(self, kafka: Kafka, topic: str, texts: int | None = None) -> None:
        """With `texts`, comments repeat so many texts, which a worker answers from its cache."""
        self._texts = texts
        self.comments = self.aborted = self.compacted_away = 0
        self._kafka = kafka
        self._topic = topic
        self._random = random.Random(0)
        self._numbers = itertools.count()

    def _comment(self, key: str | None = None) -> tuple[str, dict[str, Any]]:
        rng, number = self._random, next(self._numbers)
        fields = {"text": numbered_text(number % self._texts if self._texts else number)}
        if rng.random() < 0.9:
            fields["id"] = f"c{number}"
        if key is None and rng.random() < 0.9:
            key = f"user{rng.randrange(KEYS)}"
        return json.dumps(fields, ensure_ascii=False), {"key": key, "headers": [("trace", b"%d" % number)]}

    def create_compacted(self, partitions: int, count: int) -> None:
        """Overwrite every other key, wait for the cleaner, then stop it so that the topic holds still."""
        kafka, topic = self._kafka, self._topic
        cleaning = {"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}
        kafka.create(topic, partitions, cleaning)
        kafka.send(topic, [self._comment(f"edit{n if n % 2 else n % 20}") for n in range(count)])

        def cleaned() -> bool:
            kafka.send(topic, [self._comment(f"roll{next(self._numbers)}") for _ in range(4 * partitions)])
            self.comments = sum(1 for _ in kafka.read(topic))
            self.compacted_away = kafka.size(topic) - self.comments
            return self.compacted_away >= count // 2 - 10

        wait_for(cleaned, pause=0.5)
        kafka.configure(topic, "cleanup.policy", "delete")
        kafka.configure(topic, "segment.ms", 3_600_000)

    def feed(self, count: int) -> None:
        """`count` comments in committed transactions, with an aborted one after each."""
        producer = self._kafka.producer(
            **{"transactional.id": self._topic, "queue.buffering.max.messages": 0}
        )
        producer.init_transactions(120)
        for size in count // 2, count - count // 2:
            producer.begin_transaction()
            for _ in range(size):
                value, extra = self._comment()
                producer.produce(self._topic, value, **extra)
                if self._random.random() < 0.02:
                    producer.produce(self._topic, self._random.choice(BAD), **extra)
            producer.commit_transaction(120)
            producer.begin_transaction()
            for _ in range(20):
                value, extra = self._comment()
                producer.produce(self._topic, value, **extra)
            producer.flush()
            producer.abort_transaction(120)
            self.aborted += 20
        self.comments += count

    def feed_oversized(self) -> None:
        """One whose verdict does not fit a topic, and one whose dead letter does not."""
        self._kafka.send(self._topic, [{"id": "long", "text": "x" * 700_000}, b"?" * 1_048_480])
