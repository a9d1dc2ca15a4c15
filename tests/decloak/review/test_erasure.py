from sqlalchemy import select, update

from decloak.review import authors, erasure, tables
from decloak.review.counts import DAY_MS
from pipeline.records import now_ms
from tests.support.verdicts import verdict


def everything(review):
    rows = review.read(
        lambda connection: [connection.execute(select(t)).all() for t in tables.metadata.tables.values()]
    )
    return repr(rows)


def test_forgetting_an_author_leaves_no_trace_and_a_second_delivery_brings_none_back(review):
    theirs = [verdict(str(number), text="SECRET", author="WHO", processed_at=1) for number in range(4)]
    review.add(*theirs, verdict("other", parent="0"))
    review.decide(theirs[0], "block", label="hate", note="SECRET")
    review.appeal("0", "SECRET")
    assert "SECRET" in everything(review) and "WHO" in everything(review)
    assert review.write(erasure.forget, "author", "WHO", review.settings) == 4
    review.add(*theirs)
    assert "SECRET" not in everything(review) and "WHO" not in everything(review)
    assert review.waiting() == ["other"]
    assert [(each["id"], each["action"]) for each in review.unpublished("decisions")] == [("0", "block")]
    review.add(verdict("later", author="WHO", processed_at=now_ms() + 1))
    assert "later" in review.waiting()


def test_retention_spares_what_waits_for_a_person_or_was_decided_lately(open_review):
    review = open_review(retention_days=10, offender_days=5)
    review.add(verdict("waiting"), *(verdict(id, "block", author="x") for id in ("old", "older", "decided")))
    long_ago = now_ms() - 11 * DAY_MS
    review.write(
        lambda connection: connection.execute(
            update(tables.items).values(stored_at=long_ago, touched_at=long_ago)
        )
    )
    review.decide(verdict("decided"), "block")
    review.add(verdict("new", "block"))
    for_ever = open_review(retention_days=0)
    for server, expected in (
        (for_ever, ["decided", "new", "old", "older", "waiting"]),
        (review, ["decided", "new", "waiting"]),
    ):
        while server.write(erasure.expire, server.settings):
            pass
        assert server.stored() == expected
    assert review.read(authors.repeat_offenders, review.settings, 9) == []
