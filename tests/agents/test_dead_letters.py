import json

from tests.agents.support import text_of


def listed(decloak, *options):
    return [json.loads(line) for line in decloak("dead", "list", *options).stdout.splitlines()]


def test_letters_are_listed_and_return_to_their_stage_under_their_ids(decloak, kafka, prefix, start):
    def chokes(items):
        assert "毒" not in map(text_of, items)

    extra = {"partition": 0, "key": "k", "headers": [("trace", b"t")]}
    kafka.send(prefix, [(value, extra) for value in [{"body": "你好"}, {"text": "毒"}, b"\xff"]])
    worker = start(hooks={"classify": chokes})
    worker.until(lambda: kafka.drained(prefix))
    worker.stop()

    letters = {each["id"]: (each["stage"], each["reason"]) for each in listed(decloak)}
    ids = [f"{prefix}:0:{offset}" for offset in range(3)]
    causes = [("match", "no_text"), ("classify", "stage_error"), ("match", "not_json")]
    assert letters == dict(zip(ids, causes, strict=True))
    assert [each["value"] for each in listed(decloak, "--reason", "not_json")] == ["\\xff"]

    assert decloak("dead", "resend", "--id", ids[0], "--id", ids[1]).exit_code == 0
    assert kafka.size(prefix) == 4
    start(text_field="body").until(lambda: kafka.drained(prefix))

    verdicts = [(json.loads(each.value()), each) for each in kafka.read(f"{prefix}.labeled")]
    assert {verdict["id"]: verdict["text"] for verdict, _ in verdicts} == {ids[0]: "你好", ids[1]: "毒"}
    assert all(each.key() == b"k" and ("trace", b"t") in each.headers() for _, each in verdicts)


def test_a_letter_that_was_cut_is_resent_from_its_source_while_that_lasts(decloak, kafka, prefix, start):
    kafka.create(f"{prefix}.dead", config={"max.message.bytes": "10000"})
    kafka.send(prefix, [(long := json.dumps({"body": "x" * 50_000}).encode(), {"partition": 0})])
    worker = start("match")
    worker.until(lambda: kafka.backlog(prefix, "match") == 0)
    worker.stop()

    assert [each["truncated"] for each in listed(decloak)] == [True]
    assert decloak("dead", "resend").exit_code == 0
    assert [each.value() for each in kafka.read(prefix)] == [long, long]

    kafka.expire(prefix, 0, before=1)
    result = decloak("dead", "resend")
    assert result.exit_code == 3 and "can no longer be read" in result.stderr
