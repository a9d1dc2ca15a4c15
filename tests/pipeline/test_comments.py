import pytest

from pipeline.comments import decode_json, read_comment
from pipeline.errors import BadRecord
from pipeline.records import Comment, Matched


def test_other_fields_return_untouched():
    comment = read_comment(decode_json(b'{"id": 7, "text": "a", "n": 123456789012345678901234567890}'), "row")
    assert comment == Comment("7", "a", {"n": 123456789012345678901234567890})
    matched = Matched(comment=comment, candidates=(), unassessed=None, lexicon="v")
    assert Matched.from_json(matched.to_json()) == matched


def test_nested_fields_can_be_named():
    comment = read_comment({"post": {"body": "a", "by": "b"}}, "row", text_field="post.body")
    assert comment == Comment("row", "a", {"post": {"by": "b"}})


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"{", "not_json"),
        (b'{"text": "\xff"}', "not_json"),
        (b"[]", "not_object"),
        (b'{"text": 5}', "no_text"),
        (b'{"text": "a", "id": []}', "bad_id"),
    ],
)
def test_a_bad_record_has_a_stable_reason(data, reason):
    with pytest.raises(BadRecord) as error:
        read_comment(decode_json(data), "row")
    assert error.value.reason == reason


def test_a_record_of_a_later_schema_is_refused():
    with pytest.raises(BadRecord, match="schema"):
        Matched.from_json(b'{"schema": 2}')
