"""Values written by Confluent's own serializers, with their schemas in a real registry."""

import json
import signal
import threading
from datetime import UTC, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from aiokafka import ConsumerRecord
from confluent_kafka.schema_registry import (
    Schema,
    SchemaReference,
    SchemaRegistryClient,
    header_schema_id_serializer,
)
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf.type_pb2 import EnumValue

from agents.settings import StreamSettings
from agents.values import RegistryUnreachable, ValueDecoder
from pipeline.errors import BadRecord, DecloakError
from tests.agents.support import in_partition, matched_ids, probes
from tests.support.registry import apicurio

BY_TOPIC = {"subject.name.strategy.type": "TOPIC"}


def avro_record(name, /, **fields):
    return json.dumps(
        {"type": "record", "name": name, "fields": [{"name": k, "type": v} for k, v in fields.items()]}
    )


COMMENT = avro_record("Comment", id="long", text=["null", "string"])


@pytest.fixture(scope="module")
def registry(java):
    with apicurio() as (url, process):
        client = SchemaRegistryClient({"url": url})

        def frame(subject, text, kind, *references):
            needs = [SchemaReference(name, needed, 1) for name, needed in references]
            return b"\0" + client.register_schema(subject, Schema(text, kind, needs)).to_bytes(4)

        def avro(subject, schema, value):
            return AvroSerializer(client, schema, conf=BY_TOPIC)(
                value, SerializationContext(subject, "value")
            )

        yield SimpleNamespace(url=url, process=process, client=client, frame=frame, avro=avro)


def decoded(url, value, headers=(), **settings):
    record = ConsumerRecord("in", 0, 0, 0, 0, None, value, None, 0, 0, headers)
    return ValueDecoder(StreamSettings(schema_registry=url, **settings)).fields(record)


def test_avro_types_that_json_lacks_come_through_as_json(registry):
    money = {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2}
    time = {"type": "long", "logicalType": "timestamp-millis"}
    schema = avro_record("Rich", text="string", at=time, tip=money, blob="bytes", odd="double")
    sent = {"text": "好", "at": datetime(2026, 1, 2, tzinfo=UTC), "tip": Decimal("1.50"), "blob": b"\0\1\2"}

    assert decoded(registry.url, registry.avro("rich", schema, sent | {"odd": float("nan")})) == {
        "text": "好",
        "at": "2026-01-02T00:00:00Z",
        "tip": "1.50",
        "blob": "AAEC",
        "odd": None,
    }


def test_avro_may_refer_to_other_schemas(registry):
    registry.frame("author", avro_record("Author", name="string"), "AVRO")
    frame = registry.frame("post", avro_record("Post", by="Author"), "AVRO", ("Author", "author"))

    assert decoded(registry.url, frame + b"\x04li") == {"by": {"name": "li"}}


def test_protobuf_text_with_imports_and_a_nested_type(registry):
    registry.frame(
        "user", 'syntax = "proto3"; package shop; message User { string user_name = 1; }', "PROTOBUF"
    )
    text = """syntax = "proto3"; package shop; import "user.proto"; import "google/protobuf/timestamp.proto";
    message Like {}
    message Event { message Said { string text = 1; User by = 2; google.protobuf.Timestamp at = 3; } }
    """
    frame = registry.frame("event", text, "PROTOBUF", ("user.proto", "user"))
    second_then_first = b"\x04\x02\x00"

    assert decoded(registry.url, frame + second_then_first + b"\x12\x04\x0a\x02li\x1a\x02\x08\x01") == {
        "text": "",
        "by": {"user_name": "li"},
        "at": "1970-01-01T00:00:01Z",
    }


def test_a_schema_named_in_a_header_is_found_by_its_guid():
    """Apicurio 2 has no GUIDs, so this one uses the client's own mock."""
    decoder = ValueDecoder(StreamSettings().model_copy(update={"schema_registry": "mock://"}))
    options = BY_TOPIC | {"schema.id.serializer": header_schema_id_serializer}
    context = SerializationContext("in", "value", [])
    value = AvroSerializer(decoder._registry._client, COMMENT, conf=options)({"id": 1, "text": "好"}, context)

    record = ConsumerRecord("in", 0, 0, 0, 0, None, value, None, 0, 0, context.headers)
    assert decoder.fields(record) == {"id": 1, "text": "好"}


def test_a_record_at_fault_gets_its_reason(registry):
    good = registry.avro("faults", COMMENT, {"id": 1, "text": "secret"})
    lacking = registry.frame("lacking", 'syntax = "proto3"; message A { Missing b = 1; }', "PROTOBUF")
    reasons = {
        good[:-3]: "bad_encoding",
        b"\0\0\0\x27\x0fxx": "unknown_schema",
        lacking + b"\0": "bad_schema",
    }

    for value, reason in reasons.items():
        with pytest.raises(BadRecord) as refused:
            decoded(registry.url, value)
        assert refused.value.reason == reason and "sec" not in refused.value.detail


def test_a_wrong_path_blames_no_record(registry):
    with pytest.raises(RegistryUnreachable, match="404"):
        decoded(registry.url + "/wrong", b"\0\0\0\0\1xx")


def test_a_refused_login_is_a_fault_in_the_set_up_and_shows_no_secret():
    logins = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            logins.append(self.headers["Authorization"])
            self.send_error(401)

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            with pytest.raises(DecloakError, match="refuses this user") as refused:
                decoded(
                    url, b"\0\0\0\0\1xx", schema_registry_username="mod", schema_registry_password="horse"
                )
        finally:
            server.shutdown()

    assert type(refused.value) is DecloakError and "horse" not in str(refused.value)
    assert logins == ["Basic bW9kOmhvcnNl"]


def test_a_mixed_topic_is_replayed_and_only_picks_its_comments(registry, decloak, kafka, prefix):
    as_json = registry.frame("json", '{"$schema": "http://json-schema.org/draft-07/schema#"}', "JSON")
    protobuf = ProtobufSerializer(EnumValue, registry.client, BY_TOPIC)
    avro = avro_record("Named", name="string", number="int")
    values = [
        registry.avro("named", avro, {"name": "你就是个沙比", "number": 1}),
        registry.avro("named", avro, {"name": "a like", "number": 2}),
        as_json + b'{"name": "two", "number": 1}',
        protobuf(EnumValue(name="three", number=1), SerializationContext("proto", "value")),
        {"name": "four", "number": 1},
        {"other": "event"},
    ]
    kafka.send(prefix, in_partition(0, values))

    result = decloak(
        "replay", "--schema-registry", registry.url, "--text-field", "name", "--only", "number=1"
    )

    texts = [json.loads(line)["unveiled"] for line in result.stdout.splitlines()]
    assert (result.exit_code, texts) == (0, ["你就是个傻逼", "two", "three", "four"])
    assert '"skipped": 2' in result.stderr


def test_without_a_registry_letters_say_so_and_can_be_listed_and_sent_again(
    registry, decloak, kafka, prefix, start
):
    kafka.send(prefix, [registry.avro("forgot", COMMENT, {"id": 7, "text": "好"})])
    worker = start("match")
    worker.until(lambda: kafka.backlog(prefix, "match") == 0)
    worker.stop()

    letter = json.loads(decloak("dead", "list", "--schema-registry", registry.url).stdout)
    assert letter["reason"] == "no_registry" and "--schema-registry" in letter["detail"]
    assert json.loads(letter["value"]) == {"id": 7, "text": "好"}

    assert decloak("dead", "resend").exit_code == 0
    assert start("match", schema_registry=registry.url).until(lambda: matched_ids(kafka, prefix)) == [7]


def test_a_silent_registry_holds_the_worker_but_not_a_stop_or_a_rebalance(
    registry, kafka, prefix, start, monkeypatch
):
    monkeypatch.setattr("agents.values.registry.ANSWER_SECONDS", 0.5)
    values = [registry.avro("held", COMMENT, {"id": n, "text": "好"}) for n in range(30)]
    first = start("match", schema_registry=registry.url, stall_seconds=3).ready()
    registry.process.send_signal(signal.SIGSTOP)
    try:
        kafka.send(prefix, [(value, {"partition": n % 3}) for n, value in enumerate(values)])
        first.until(lambda: probes(first) == (200, 503))
        second = start("match", schema_registry=registry.url).ready()
        first.stop()
        assert (kafka.backlog(prefix, "match"), kafka.size(f"{prefix}.dead")) == (30, 0)
    finally:
        registry.process.send_signal(signal.SIGCONT)

    second.until(lambda: kafka.backlog(prefix, "match") == 0)
    assert matched_ids(kafka, prefix) == list(range(30))
