from contextlib import closing
from dataclasses import replace

import httpx

from agents.broker.java import JavaBroker
from decloak.server.live import BUCKETS, KEPT_VERDICTS, Live
from pipeline.records import Comment
from tests.support.outside import wait_for


def test_a_rare_verdict_is_found_behind_many_until_the_bounded_memory_lets_it_go(served_stages):
    abuse, kind = served_stages.moderate([Comment("1", "你就是个沙比"), Comment("2", "今天天气不错")])
    live = Live()
    for verdict in [replace(abuse, processed_at=0), *[kind] * (KEPT_VERDICTS - 1)]:
        live.add(verdict)
    view = live.view({"cloak": "any"})
    assert [verdict["id"] for verdict in view["verdicts"]] == ["1"]
    assert len(view["rates"]) == BUCKETS
    assert [counts for counts in view["rates"] if counts] == [{"normal": KEPT_VERDICTS - 1}]
    live.add(kind)
    assert live.view({"cloak": "any"})["verdicts"] == []


def test_the_page_is_told_when_kafka_goes_and_when_it_returns(java, serve):
    with closing(JavaBroker()) as broker:
        broker.start()
        url = serve(broker=broker.address)

        def problem():
            return httpx.get(f"{url}/internal/live", trust_env=False).json()["problem"]

        assert problem() is None
        broker.stop(abruptly=True)
        assert "Kafka" in wait_for(problem, seconds=60)
        assert httpx.post(f"{url}/v1/moderate", json="你好", trust_env=False).json()["label"] == "normal"
        broker.start()
        wait_for(lambda: problem() is None, seconds=60)
