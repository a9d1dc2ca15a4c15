import random

import pytest

from pipeline.policy import load_policy
from pipeline.training.review_rate import policy_for
from tests.support.verdicts import verdict

BLOCK = '{ name = "worst", action = "block", min_abuse = 0.9 }'


def traffic(seed, count=400):
    rng = random.Random(seed)
    return [verdict(str(n), abuse=round(rng.random() ** 4, 4)) for n in range(count)]


def actions(text, verdicts, folder):
    (folder / "rated.toml").write_text(text, encoding="utf-8")
    policy = load_policy(folder / "rated.toml")
    return [policy.decide(each, each.label, each.scores, each.domain)[0] for each in verdicts]


@pytest.mark.parametrize(("seed", "rate"), [(0, 0.01), (1, 0.05), (2, 0.3)])
def test_the_rate_is_met_and_what_was_blocked_still_is(seed, rate, tmp_path):
    verdicts = traffic(seed)
    found = actions(policy_for(rate, verdicts, [1] * 400).text, verdicts, tmp_path)
    assert rate - 0.006 < found.count("review") / 400 <= rate
    before = [load_policy().decide(each, each.label, each.scores, each.domain)[0] for each in verdicts]
    assert [each == "block" for each in found] == [each == "block" for each in before]


@pytest.mark.parametrize(
    "text",
    [
        f"# ours\nrule = [{BLOCK}]\n",
        '\ufeff# ours\r\n[[rule]]\r\nname = "worst"\r\naction = "block"\r\nmin_abuse = 0.9\r\n'
        '[[rule]]\r\nname = "review-rate"\r\naction = "Review"\r\nmin_abuse = 0.01',
    ],
)
def test_a_users_policy_keeps_its_other_rules_and_its_comments(text, tmp_path):
    (tmp_path / "own.toml").write_bytes(text.encode())
    rated = policy_for(0.1, traffic(0), [1] * 400, tmp_path / "own.toml")
    found = actions(rated.text, traffic(0), tmp_path)
    assert (found.count("review"), "block" in found, "# ours" in rated.text) == (40, True, True)


def test_a_comment_counts_for_the_traffic_that_it_stands_for():
    verdicts = [verdict("a", abuse=0.1), verdict("b", abuse=0.3), verdict("c", abuse=0.6)]
    assert policy_for(0.02, verdicts, [98, 1, 1]).min_abuse == 0.3
