import json
from dataclasses import replace

import pytest
from aiokafka import ConsumerRecord
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.match import MatchStep
from agents.settings import StreamSettings
from agents.step import Passed, Refused, Skipped
from agents.worker import STEPS
from pipeline.errors import DecloakError
from pipeline.records import Comment
from pipeline.runtime.encoder import Encoder
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from tests.agents.support import Hooked, is_canary, text_of


def records(values):
    blank = ConsumerRecord("comments", 2, 0, 1234, 0, None, None, None, 0, 0, ())
    encoded = [json.dumps(value).encode() if isinstance(value, dict) else value for value in values]
    return [replace(blank, offset=offset, value=value) for offset, value in enumerate(encoded)]


def match_step(hook=len, **given):
    return MatchStep(StreamSettings(**given), Hooked(match=hook))


def chokes_on_poison(items):
    for item in items:
        if "poison" in text_of(item):
            raise ValueError(f"cannot read {text_of(item)}")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([{"text": "fine"}, {"text": "poison"}, b"{", None]), max_size=30))
def test_exactly_the_records_at_fault_are_refused_and_the_rest_keep_their_order(values):
    outcomes = match_step(chokes_on_poison).run(records(values))

    def offsets(value):
        return [offset for offset, each in enumerate(values) if each == value]

    assert [each.read.offset for each in outcomes if isinstance(each, Passed)] == offsets({"text": "fine"})
    assert {each.read.offset: each.reason for each in outcomes if isinstance(each, Refused)} == {
        **dict.fromkeys(offsets({"text": "poison"}), "stage_error"),
        **dict.fromkeys(offsets(b"{"), "not_json"),
    }


def test_a_refusal_does_not_quote_the_comment():
    (refused,) = match_step(chokes_on_poison).run(records([{"text": "poison, my phone is 555"}]))

    assert "ValueError" in refused.detail and "555" not in refused.detail


def test_a_passing_failure_blames_nobody():
    failures = [RuntimeError("busy")]

    def fails_once(_):
        if failures:
            raise failures.pop()

    assert [type(each) for each in match_step(fails_once).run(records([{"text": "hi"}]))] == [Passed]


def test_a_set_up_fault_is_never_blamed_on_a_record():
    def lacks_a_model(items):
        if not is_canary(items):
            raise DecloakError("cannot download the model")

    with pytest.raises(DecloakError, match="cannot download"):
        match_step(lacks_a_model).run(records([{"text": "hi"}]))


@pytest.mark.parametrize("name", STEPS)
def test_canaries_pass_each_stage_and_are_never_repeats(name):
    step = STEPS[name](StreamSettings(), Hooked())
    step.check()

    assert not {text_of(each) for each in step.canaries()} & {text_of(each) for each in step.canaries()}


def test_nested_fields_can_be_named():
    step = match_step(text_field="post.body", id_field="post.key")
    (passed,) = step.run(records([{"post": {"body": "hi", "key": 7, "room": "a"}}]))

    comment = passed.output.comment
    assert (comment.id, comment.text, comment.meta) == ("7", "hi", {"post": {"room": "a"}})


def test_only_wants_one_value_of_each_named_field_and_skips_the_rest():
    step = match_step(only=["event.kind=comment", "event.kind = reply", "public=true"])
    kinds = {"comment": True, "reply": True, "like": True, "Comment": True}
    values = [{"text": "hi", "event": {"kind": kind}, "public": public} for kind, public in kinds.items()]
    values += [{"text": "hi", "event": {"kind": "comment"}, "public": False}, {"liked": 1}, b"[]", b"{"]

    outcomes = sorted(step.run(records(values)), key=lambda each: each.read.offset)

    assert [type(each) for each in outcomes] == [Passed] * 2 + [Skipped] * 5 + [Refused]


def test_plain_text_values_are_comments_named_by_their_place():
    refused, passed = match_step(value_format="text").run(records([b"\xff", "{你好".encode()]))

    assert (passed.id, passed.output.comment.text) == ("comments:2:1", "{你好")
    assert refused.reason == "not_utf8"


@pytest.mark.slow
def test_a_broken_encoder_behind_the_gate_is_not_blamed_on_the_comments_that_reach_it(monkeypatch):
    stages = Stages(PipelineSettings(threads=1))
    step = STEPS["filter"](StreamSettings(), stages)
    step.check()
    texts = [
        "这个人真是个飞舞",
        "那只朱真是见",
        "你说的这个辣鸡到底是沙比还是脑蚕",
        "小日子过得真不错，全是梅国的够",
    ]
    matched = stages.match([Comment("c", text) for text in texts])

    def lost_device(*_):
        raise RuntimeError("CUDA error: unspecified launch failure")

    monkeypatch.setattr(Encoder, "encode", lost_device)
    with pytest.raises(DecloakError, match="launch failure"):
        step.run(records([each.to_json() for each in matched]))


def test_a_record_without_text_is_refused_under_its_own_id():
    refused = match_step(text_field="post.body").run(records([{"id": 7, "post": {}}, {"id": []}]))

    assert [each.id for each in refused] == ["7", "comments:2:1"]
