from dataclasses import replace

import pytest

from decloak.review import counts, positions, views
from decloak.review.intake import MOST_SPOT_CHECKS
from decloak.review.positions import Fetched
from pipeline.errors import DecloakError
from tests.support.verdicts import verdict


def test_all_that_was_not_allowed_is_kept_with_a_sample_and_a_count_of_the_rest(open_review):
    review = open_review(keep_allowed=0.1)
    review.add(verdict("r"), verdict("b", "block"), verdict("h", "hide"))
    review.add(*(verdict(str(number), "allow") for number in range(1000)))
    assert review.waiting() == ["r"]
    assert {"r", "b", "h"} < set(review.stored()) and 70 < len(review.stored()) < 140
    assert review.read(counts.since, 0) == {"verdicts:allow": 1000, "verdicts:review": 1, "verdicts:block": 2}


def test_a_repeated_verdict_is_one_item_and_an_edit_is_another(review):
    first = verdict("1", text="first")
    review.add(first, first)
    review.decide(first, "block")
    review.add(replace(first, processed_at=first.processed_at + 1), verdict("1", text="second"))
    review.add(verdict("1", "allow", text="third"))
    assert review.waiting() == ["1"]
    assert [each["text"] for each in review.read(views.history, "1")["verdicts"]] == [
        "first",
        "second",
        "third",
    ]
    assert [each["text"] for each in review.claim()["edits"]] == ["third", "first"]


def test_a_later_verdict_on_the_same_text_stands_until_a_person_has_decided(review):
    review.add(
        verdict("1", "block", processed_at=1), verdict("2", processed_at=1), verdict("3", processed_at=5)
    )
    review.add(
        verdict("1", processed_at=2),
        verdict("2", "allow", processed_at=2),
        verdict("3", "allow", processed_at=4),
    )
    assert review.waiting() == ["1", "3"]
    review.decide(verdict("1"), "allow")
    review.add(verdict("1", "block", processed_at=3))
    history = review.read(views.history, "1")
    assert [each["action"] for each in history["verdicts"]] == ["block", "review"]
    assert history["items"][0]["action"] == "allow"


def test_an_allowed_parent_is_kept_for_its_reply_whichever_comes_first(review):
    review.add(verdict("7", "allow", author="x"), verdict("unanswered", "allow"))
    review.add(verdict("a", abuse=0.9, parent=7), verdict("b", abuse=0.8, parent="8"))
    review.add(verdict("8", "allow"), verdict("c", abuse=0.7, parent="the parent's own words"))
    parents = [review.claim()["parent"] for _ in range(3)]
    assert [each["text"] or each["given"] for each in parents] == [
        "comment 7",
        "comment 8",
        "the parent's own words",
    ]
    assert "unanswered" not in review.stored()


def test_any_id_author_or_text_can_be_stored_and_found(review):
    names = ["a\0b", "a\0c", "长" * 50_000, "长" * 50_001, "'; --", ""]
    review.add(*(verdict(name, text=f"\0{name}", author=name, thread=name, parent=name) for name in names))
    review.add(verdict("odd", author={"a": 1}, processed_at=2**70, scores={}, language="\0"))
    for name in names:
        (stored,) = review.read(views.history, name)["verdicts"]
        assert review.decide(stored["item"], "block", note="\0").id == name
    assert review.waiting() == ["odd"]


def test_spot_checks_do_not_flood_the_queue(open_review):
    review = open_review(check_allowed=1, check_blocked=1)
    review.add(
        *(verdict(f"{action}{number}", action) for action in ("allow", "block") for number in range(200))
    )
    assert len(review.waiting()) == 2 * MOST_SPOT_CHECKS
    review.decide(verdict("allow0"), "allow")
    review.add(verdict("x", "block"), verdict("y", "allow"), verdict("z", "allow"))
    assert {"x", "y", "z"} & set(review.waiting()) == {"y"}


def test_two_servers_store_a_topic_once_and_notice_when_it_is_made_anew(open_review):
    first, second = open_review(), open_review()
    records = [Fetched(0, offset, 100, verdict(str(offset), "allow")) for offset in range(10)]
    for server, part in (
        (first, records[:6]),
        (second, records[:8]),
        (first, records[6:]),
        (second, records[8:]),
    ):
        server.write(positions.store, server.intake, "t", part)
    assert first.read(counts.since, 0) == {"verdicts:allow": 10}
    first.write(
        positions.store,
        first.intake,
        "t",
        [Fetched(0, offset, 200, verdict(f"new{offset}")) for offset in (0, 1)],
    )
    assert first.waiting() == ["new0", "new1"]


def test_a_database_serves_one_stream(review):
    for _ in range(2):
        review.write(positions.bind, "a.labeled")
    with pytest.raises(DecloakError, match=r"follows a\.labeled"):
        review.write(positions.bind, "b.labeled")
