import random

import pytest

from decloak.review import authors, threads
from decloak.review.counts import DAY_MS
from decloak.review.pile_ons import Tally, Thread
from decloak.review.report import Report
from pipeline.records import now_ms
from tests.support.verdicts import verdict


def test_a_repeat_offender_is_announced_once_and_cleared_when_a_verdict_is_overturned(review):
    def listed():
        return {
            each["author"]: each["strikes"]
            for each in review.read(authors.repeat_offenders, review.settings, 9)
        }

    review.add(
        verdict("1", "block", author=7),
        verdict("1", "block", author=7, text="edited"),
        verdict("2", author="7"),
    )
    review.add(
        verdict("3", "allow", author=7), verdict("4", abuse=0.45, author=7), verdict("5", "block", author=8)
    )
    assert listed() == {}
    review.add(verdict("6", "block", author=7))
    review.add(verdict("7", "hide", author=7))
    assert listed() == {"7": 4}
    record = review.claim()["author"]
    assert (record["strikes"], len(record["earlier"])) == (3, 3)
    review.decide(verdict("2"), "allow")
    review.decide(verdict("6"), "allow")
    assert listed() == {}
    alerts = [(each["author"], each["state"], each["strikes"]) for each in review.unpublished("alerts")]
    assert alerts == [("7", "raised", 3), ("7", "cleared", 2)]


def test_the_server_and_the_report_find_the_same_pile_on_while_it_is_happening(review):
    draw, start = random.Random(0), now_ms() - 10_000
    traffic = []
    for number in range(1500):
        thread = f"t{number % 5}"
        abusive = draw.random() < (0.4 if thread == "t0" and number > 1000 else 0.015)
        traffic.append(
            verdict(str(number), "block" if abusive else "allow", thread=thread, processed_at=start + number)
        )
    review.add(*traffic[:1000])
    assert review.unpublished("alerts") == []
    review.add(*traffic[1000:])
    (alert,) = review.unpublished("alerts")
    (going,) = review.read(threads.latest_pile_ons, 10)
    assert (going.alert, going.thread, going.state) == (alert["alert"], "t0", "raised")
    assert alert["comments"] < 40 < going.comments

    report = Report(review.settings)
    for each in reversed(traffic):
        report.add(each, each.processed_at)
    (found,) = report.pile_ons()
    assert found.to_dict() | {"alert": going.alert} == going.to_dict()


def alerts_of(stretches, site, seed=0, step_ms=1000):
    """A thread's alerts, given stretches of (comments, rate) and the rate of the rest of the site."""
    draw, thread, tally, time = random.Random(seed), Thread("t"), Tally(20_000, round(20_000 * site)), 0
    found = []
    for comments, rate in stretches:
        for _ in range(comments):
            time += step_ms
            found += [each.state for each in thread.observe(time, draw.random() < rate, tally)]
    return found


@pytest.mark.parametrize("rate", [0.0, 0.01, 0.05, 0.2])
def test_a_thread_like_the_rest_of_the_site_raises_nothing(rate):
    assert not any(alerts_of([(2000, rate)], rate, seed) for seed in range(10))


def test_a_pile_on_ends_when_the_thread_calms_and_a_second_one_is_announced_again():
    assert alerts_of([(300, 0.01), (300, 0.15), (400, 0.01), (100, 0.5)], 0.01) == [
        "raised",
        "ended",
        "raised",
    ]


def test_a_thread_that_is_always_rough_becomes_usual_and_can_still_jump():
    draw, thread, site = random.Random(0), Thread("t"), Tally(100_000, 1000)

    def day(number, rate):
        changes = (thread.observe(number * DAY_MS + at, draw.random() < rate, site) for at in range(300))
        return any(each.state == "raised" for found in changes for each in found)

    assert [day(number, 0.2) for number in range(20)][::19] == [True, False]
    assert day(20, 0.7)
