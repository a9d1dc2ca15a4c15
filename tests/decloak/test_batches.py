import threading

import pytest

from decloak.batches import BATCH_WEIGHT, batches, with_pauses
from pipeline.errors import DecloakError
from pipeline.records import Comment


def test_batches_keep_the_order_and_shrink_for_long_comments():
    short, long = ([Comment(str(n), "x" * length) for n in range(600)] for length in (10, 5000))
    assert [comment for batch in batches(short) for comment in batch] == short
    assert max(map(len, batches(short))) == BATCH_WEIGHT
    assert max(map(len, batches(long))) == 10


def test_a_slow_source_does_not_hold_back_what_it_has_given():
    answered = threading.Event()

    def source():
        yield Comment("1", "first")
        assert answered.wait(30)
        yield Comment("2", "second")

    found = batches(with_pauses(source()))
    assert [comment.id for comment in next(found)] == ["1"]
    answered.set()
    assert [[comment.id for comment in batch] for batch in found] == [["2"]]


def test_what_came_before_a_failure_is_not_lost():
    def source():
        yield Comment("1", "first")
        raise DecloakError("broken")

    found = batches(with_pauses(source()))
    assert next(found) == [Comment("1", "first")]
    with pytest.raises(DecloakError, match="broken"):
        next(found)


def test_batches_shrink_for_large_meta():
    comments = [Comment(str(n), "hi", {"post": {"html": "x" * 200_000}}) for n in range(40)]
    assert max(map(len, batches(comments))) <= 6


def test_a_pipe_is_not_read_far_ahead_when_meta_is_large():
    too_far = threading.Event()

    def source():
        for number in range(40):
            if number > 10:
                too_far.set()
            yield Comment(str(number), "hi", {"html": "x" * 200_000})

    found = filter(None, with_pauses(source()))
    next(found)
    assert not too_far.wait(0.2)
    assert len(list(found)) == 39
