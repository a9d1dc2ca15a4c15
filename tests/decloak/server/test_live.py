from dataclasses import replace

from decloak.server.live import BUCKETS, KEPT_VERDICTS, Live
from pipeline.records import Comment


def test_a_rare_verdict_is_found_behind_many_until_the_bounded_memory_lets_it_go(served_stages):
    abuse, kind = served_stages.moderate([Comment("1", "你就是个沙比"), Comment("2", "今天天气不错")])
    live = Live()
    for verdict in [replace(abuse, processed_at=0), *[kind] * (KEPT_VERDICTS - 1)]:
        live.add(verdict)
    view = live.summary()
    assert [each.verdict.id for each in live.latest({"cloak": "any"})] == ["1"]
    assert len(view["rates"]) == BUCKETS
    assert [counts for counts in view["rates"] if counts] == [{"normal": KEPT_VERDICTS - 1}]
    live.add(kind)
    assert live.latest({"cloak": "any"}) == []
