import json

from tests.support import slang


def test_only_the_range_of_the_topic_is_studied(decloak, kafka, prefix):
    texts = [*[f"{number}你犬荚" for number in range(4)], *slang.comments()]
    values = [*(json.dumps({"text": text}) for text in texts), "{"]
    kafka.send(prefix, [(value, {"partition": 0}) for value in values])

    result = decloak("discover", "--offsets", "4:", "--database", "off")

    found = {
        each["surface"]: (each["word"], each["count"]) for each in map(json.loads, result.stdout.splitlines())
    }
    assert (result.exit_code, found["犬荚"]) == (3, ("全家", 6))
