import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from decloak.feedback import export_rows
from decloak.review import authors, corrections, moderators, queue, views
from decloak.review.errors import Conflict, ReviewError, Unknown
from decloak.review.items import item_key
from pipeline.records import Span
from tests.support.verdicts import verdict


def test_threats_come_first_then_appeals_then_the_rest_by_score_and_age(review):
    review.add(
        verdict("mild", abuse=0.45),
        verdict("new", abuse=0.8, processed_at=2000, language="en"),
        verdict("old", abuse=0.8, processed_at=1000),
        verdict("unread", label=None, scores=None, unassessed="too_long"),
        verdict("threat", abuse=0.55, harms={"threat": 0.7, "doxxing": 0.0}, author="x"),
        verdict("doxxing", abuse=0.52, harms={"threat": 0.0, "doxxing": 0.7}),
        verdict("listed", abuse=0.51, spans=(Span(0, 1, "c", "c", "none", "threat", 3, 1),)),
        verdict("appealed", "block"),
    )
    review.appeal("appealed")
    expected = ["threat", "doxxing", "listed", "appealed", "old", "new", "unread", "mild"]
    assert review.waiting() == expected
    assert review.waiting(kind="threat") == expected[:3]
    assert review.waiting(label="unassessed") + review.waiting(language="en") == ["unread", "new"]
    assert review.waiting(author="x") == ["threat"]
    assert [review.claim()["verdict"]["id"] for _ in expected] == expected
    assert review.claim() is None


def test_moderators_on_several_servers_never_get_the_same_item(open_review):
    servers = [open_review() for _ in range(4)]
    servers[0].add(*(verdict(str(number)) for number in range(60)))

    def claim_all(server):
        return [each["item"] for each in iter(lambda: server.claim(str(id(server))), None)]

    with ThreadPoolExecutor(4) as threads:
        claimed = [item for own in threads.map(claim_all, servers) for item in own]
    assert len(claimed) == len(set(claimed)) == 60


def test_an_abandoned_item_returns_and_only_one_decision_is_taken(review):
    review.add(verdict("1"))
    item = review.claim("a", seconds=0)["item"]
    assert review.claim("b")["item"] == item
    with pytest.raises(Conflict, match="b holds"):
        review.decide(item, "allow", "a")
    made = review.decide(item, "block", "b", note="why")
    assert review.decide(item, "block", "b", note="why") == made  # a retry
    with pytest.raises(Conflict, match="b has decided"):
        review.decide(item, "block", "a", note="why")
    assert review.unpublished("decisions") == [made.to_dict()]
    changed = review.decide(item, "allow", "a", replaces=made.decision)
    assert (changed.previous_action, changed.replaces) == ("block", made.decision)


def test_a_skipped_item_goes_to_others(review):
    review.add(verdict("1"))
    item = review.claim("a")["item"]
    review.write(queue.release, item, "b", False)
    assert review.claim("b") is None
    review.write(queue.release, item, "a", True)
    assert review.claim("a") is None
    assert review.claim("b", seconds=0)["item"] == item
    review.write(queue.clear_skips, "a")
    assert review.claim("a")["item"] == item


def test_an_undo_is_published_and_takes_back_the_label_and_the_counts(review):
    review.add(verdict("1"))
    made = review.decide(verdict("1"), "block", label="hate", note="n")
    assert export_rows(review.read(corrections.stored)) == [
        {"id": "1", "text": "comment 1", "label": "hate", "note": "n"}
    ]
    with pytest.raises(Conflict, match="only a"):
        review.undo(made, "b")
    assert review.undo(made) == review.undo(made)
    published = [(each["action"], each["undoes"]) for each in review.unpublished("decisions")]
    assert published == [("block", None), ("review", made.decision)]
    assert export_rows(review.read(corrections.stored)) == []
    progress = review.read(views.progress, "a", 0)
    assert (progress["pending"], progress["held"], progress["decided"]) == (1, 1, 0)
    assert review.read(views.live_quality)["judged"]["review"] == 0


def test_an_appeal_goes_to_a_different_moderator(review):
    review.add(verdict("1"))
    first = review.decide(verdict("1"), "block", "a")
    assert review.appeal("1") == review.appeal("1")
    assert review.claim("a") is None
    for refused in (lambda: review.decide(verdict("1"), "allow", "a"), lambda: review.undo(first)):
        with pytest.raises(Conflict):
            refused()
    heard = review.claim("b")
    assert (heard["kind"], heard["appeals"][0]["reason"], heard["decision"]["moderator"]) == (
        "appeal",
        "it was a joke",
        "a",
    )
    assert review.undo(review.decide(heard["item"], "allow", "b"), "b").action == "block"
    review.write(queue.release, heard["item"], "b", False)
    assert review.claim("a") is None
    review.decide(heard["item"], "allow", "b")
    history = review.read(views.history, "1")
    assert [each["action"] for each in history["decisions"]] == ["block", "allow", "block", "allow"]
    assert [each["against"] for each in history["appeals"]] == [first.decision]
    with pytest.raises(Unknown):
        review.appeal("2")


def test_a_lone_local_moderator_hears_appeals_until_others_have_keys(review):
    review.add(verdict("1"))
    review.decide(verdict("1"), "block", "local")
    review.appeal("1")
    assert review.claim("local", seconds=0)
    review.write(moderators.add, "b")
    assert review.claim("local") is None


def test_spot_checks_are_mixed_in_and_do_not_tell_their_verdict(open_review):
    review = open_review(check_allowed=1, check_blocked=1)
    review.add(verdict("x", "allow", author="p"), verdict("y", "block", author="q"))
    review.add(*(verdict(str(number)) for number in range(50)))
    claims = [review.claim() for _ in range(40)]
    checks = [each for each in claims if each["kind"] == "spot_check"]
    assert checks == [claims[19], claims[39]]
    for check in checks:
        assert [check["verdict"][name] for name in ("action", "label", "scores")] == ["review", None, None]
        assert check["author"]["strikes"] == 0
        review.decide(check["item"], "block")
    assert review.read(views.live_quality)["judged"] == {"allow": 1, "review": 0, "block": 1}


def test_after_any_run_of_steps_the_published_decisions_and_the_counters_match_the_store(open_review):
    review, draw = open_review(check_blocked=0.5, offender_strikes=1), random.Random(1)
    verdicts = [verdict(str(n), draw.choice(["review", "block"]), author=f"u{n % 3}") for n in range(8)]
    review.add(*verdicts)
    made = [review.decide(verdicts[0], "block")]
    for _ in range(150):
        one, who, earlier = draw.choice(verdicts), draw.choice("ab"), draw.choice(made[-4:])
        with suppress(ReviewError):
            match draw.randrange(6):
                case 0:
                    review.claim(who, draw.choice([0, 300]))
                case 1:
                    review.write(queue.release, item_key(one), who, True)
                case 2:
                    review.undo(earlier, earlier.moderator)
                case 3:
                    review.appeal(one.id)
                case _:
                    made.append(
                        review.decide(one, draw.choice(["allow", "block"]), who, replaces=earlier.decision)
                    )
    enforced = {each.id: each.action for each in verdicts}
    for decision in review.unpublished("decisions"):
        assert decision["previous_action"] == enforced[decision["id"]]
        enforced[decision["id"]] = decision["action"]
    assert enforced == {id: review.read(views.history, id)["items"][0]["action"] for id in enforced}
    assert {id for id, action in enforced.items() if action == "review"} <= set(review.waiting())
    strikes = sum(each["strikes"] for each in review.read(authors.repeat_offenders, review.settings, 10))
    assert strikes == sum(action != "allow" for action in enforced.values())


def test_one_threads_items_keep_the_queues_order_and_are_found_without_walking_it(review):
    review.add(*(verdict(f"c{n}", abuse=0.4 + n / 5000, thread=f"t{n // 100}") for n in range(2000)))
    assert review.waiting(thread="t0") == [f"c{n}" for n in reversed(range(100))]

    def plan(connection):
        first = queue._matching(queue.Filters(thread="t0")).limit(1)
        sql = first.compile(connection, compile_kwargs={"literal_binds": True})
        explain = "EXPLAIN QUERY PLAN" if connection.dialect.name == "sqlite" else "EXPLAIN"
        connection.exec_driver_sql("ANALYZE")
        return str(connection.exec_driver_sql(f"{explain} {sql}").all())

    assert "queue_order" not in review.write(plan)
    assert review.claim(thread="t0")["verdict"]["id"] == "c99"
