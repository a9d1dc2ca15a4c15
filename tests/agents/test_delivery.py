import json
import time

import pytest

from tests.agents.support import DELIVERIES, comments, text_of


def letters(kafka, prefix):
    notes = [(each, dict(each.headers())) for each in kafka.read(f"{prefix}.dead")]
    return {headers["decloak.id"].decode(): (each, headers) for each, headers in notes}


def test_key_headers_and_meta_survive_and_the_timestamp_travels_in_source(kafka, prefix, start):
    yesterday = int(time.time() - 86_400) * 1000
    headers = [("trace", b"\xff"), ("trace", b"2"), ("empty", None)]
    sent = {"key": "user", "headers": headers, "timestamp": yesterday, "partition": 1}
    kafka.send(prefix, [({"text": "你就是个沙比", "big": 2**70}, sent)])
    start().until(lambda: kafka.size(f"{prefix}.labeled"))

    for topic in "candidates", "unveiled", "labeled":
        (message,) = kafka.read(f"{prefix}.{topic}")
        assert (message.key(), message.headers()) == (b"user", headers)
        assert message.timestamp()[1] > yesterday + 80_000_000
    verdict = json.loads(message.value())
    assert (verdict["id"], verdict["unveiled"]) == (f"{prefix}:1:0", "你就是个傻逼")
    assert verdict["meta"] == {"big": 2**70}
    assert verdict["source"] == {
        "topic": prefix,
        "partition": 1,
        "offset": 0,
        "timestamp": yesterday,
        "replay": None,
    }


def test_records_without_a_key_reach_every_partition(kafka, prefix, start):
    kafka.send(prefix, [(each, {"partition": 0}) for each in comments(200)])
    start("match").until(lambda: kafka.size(f"{prefix}.candidates") == 200)

    assert {each.partition() for each in kafka.read(f"{prefix}.candidates")} == {0, 1, 2}


def test_keys_go_to_the_partitions_that_java_clients_would_choose(kafka, prefix, start):
    keyed = [(each, {"key": f"user{each['id']}"}) for each in comments(40)]
    kafka.send(prefix, keyed, partitioner="murmur2")
    start("match").until(lambda: kafka.size(f"{prefix}.candidates") == 40)

    def places(topic):
        return {each.key(): each.partition() for each in kafka.read(topic)}

    assert places(f"{prefix}.candidates") == places(prefix)


def test_bad_records_become_dead_letters_and_the_stream_goes_on(kafka, prefix, start):
    bad = {b"{oops": b"not_json", b"[]": b"not_object", b'{"x": 1}': b"no_text", b"": b"not_json"}
    extra = {"partition": 0, "key": "k", "headers": [("trace", b"t")]}
    kafka.send(prefix, [(value, extra) for value in [*bad, None, {"text": "好"}]])
    start("match").until(lambda: kafka.backlog(prefix, "match") == 0)

    assert kafka.size(f"{prefix}.candidates") == 1
    dead = letters(kafka, prefix)
    assert len(dead) == len(bad)
    for offset, (value, reason) in enumerate(bad.items()):
        message, headers = dead[f"{prefix}:0:{offset}"]
        assert (message.key(), message.value(), headers["trace"]) == (b"k", value, b"t")
        assert (headers["decloak.reason"], headers["decloak.stage"]) == (reason, b"match")
        assert headers["decloak.source"].decode() == f"{prefix}:0:{offset}"
        assert headers["decloak.detail"] and "decloak.truncated" not in headers


def test_a_comment_that_makes_a_model_raise_costs_only_itself(kafka, prefix, start):
    def chokes(items):
        assert "第17条评论" not in map(text_of, items)

    kafka.send(prefix, comments(60))
    start(hooks={"filter": chokes}).until(lambda: kafka.drained(prefix))

    assert sorted(int(each["id"]) for each in kafka.values(f"{prefix}.labeled")) == [
        *range(17),
        *range(18, 60),
    ]
    ((message, headers),) = letters(kafka, prefix).values()
    assert [headers[f"decloak.{name}"] for name in ("id", "stage", "reason")] == [
        b"17",
        b"filter",
        b"stage_error",
    ]
    assert message.value() in [each.value() for each in kafka.read(f"{prefix}.candidates")]


def test_outputs_and_dead_letters_too_large_to_send_do_not_block_a_partition(kafka, prefix, start):
    large = [
        ({"id": "doubles", "text": "x" * 700_000}, {}),
        (b"?" * 1_048_480, {}),
        (b"?", {"key": "k" * 1_048_480}),
        (b"?", {"headers": [("h", b"v" * 1_048_480)]}),
        ({"id": "i" * 600_000, "text": ""}, {"key": "k" * 448_460}),
    ]
    after = [(each, {}) for each in comments(3)]
    kafka.send(
        prefix,
        [(value, extra | {"partition": 0}) for value, extra in large + after],
        **{"batch.num.messages": 1},
    )
    start().until(lambda: kafka.drained(prefix))

    assert sorted(each["id"] for each in kafka.values(f"{prefix}.labeled")) == ["0", "1", "2"]
    dead = {
        int(notes["decloak.source"].split(b":")[-1]): notes for _, notes in letters(kafka, prefix).values()
    }
    assert sorted(dead) == [0, 1, 2, 3, 4]
    assert dead[0]["decloak.reason"] == dead[4]["decloak.reason"] == b"too_large"
    assert [offset for offset in sorted(dead) if "decloak.truncated" in dead[offset]] == [1, 2, 3, 4]


@pytest.mark.parametrize("delivery", DELIVERIES)
def test_a_small_topic_limit_splits_batches_and_keeps_the_order(kafka, prefix, start, delivery):
    kafka.create(f"{prefix}.candidates", config={"max.message.bytes": "2000"})
    kafka.send(prefix, [(each, {"key": "one"}) for each in comments(300)])
    worker = start("match", delivery=delivery)
    worker.until(lambda: kafka.backlog(prefix, "match") == 0)
    worker.stop()

    assert [int(each["comment"]["id"]) for each in kafka.values(f"{prefix}.candidates")] == list(range(300))
