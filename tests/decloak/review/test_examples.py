import pytest

from decloak.feedback import Feedback
from decloak.review import corrections
from decloak.review.examples import stored_examples, waiting_comments
from tests.support.verdicts import verdict


def labels(review):
    return {each.text.split()[1]: each.label for each in review.read(stored_examples) if each.votes}


def test_the_label_is_that_of_the_decision_that_stands(review):
    comments = {name: verdict(name) for name in ["allowed", "blocked", "named", "undone", "appealed", "left"]}
    review.add(*comments.values())
    review.decide(comments["allowed"], "allow")
    review.decide(comments["blocked"], "block")
    review.decide(comments["named"], "block", label="hate")
    review.undo(review.decide(comments["undone"], "block", label="hate"))
    review.decide(comments["appealed"], "block", label="offensive")
    review.appeal("appealed")
    review.decide(comments["appealed"], "allow", moderator="b")
    review.write(corrections.add, Feedback(id="page:1", text="comment typed", label="offensive"))
    assert labels(review) == {
        "allowed": "normal", "blocked": "toxic", "named": "hate", "appealed": "normal", "typed": "offensive"
    }  # fmt: skip
    assert sorted(each.id for each in review.read(waiting_comments)) == ["left", "undone"]


def test_the_blind_sample_and_the_stored_traffic_are_weighed_as_the_true_mix(open_review):
    review = open_review(keep_allowed=0.1, check_allowed=0.02)
    review.add(*(verdict(f"a{n}", "allow") for n in range(980)), *(verdict(f"r{n}") for n in range(20)))
    assert all(each.id.startswith("r") for each in review.read(waiting_comments))
    while claimed := review.claim():
        review.decide(claimed["item"], "block" if claimed["verdict"]["id"].startswith("r") else "allow")
    examples = review.read(stored_examples)
    for rows in [each for each in examples if each.votes], [each for each in examples if not each.votes]:
        flagged = [each for each in rows if each.text.startswith("comment r")]
        assert len(flagged) / len(rows) > 0.1
        assert sum(each.weight for each in flagged) / sum(each.weight for each in rows) == pytest.approx(0.02)


def test_a_comment_that_a_moderator_picked_stands_only_for_itself(open_review):
    review = open_review(keep_allowed=1)
    allowed = [verdict(f"a{n}", "allow") for n in range(50)]
    review.add(*allowed, queued := verdict("r"))
    review.decide(allowed[0], "block")
    review.decide(queued, "allow")
    assert [each.weight for each in review.read(stored_examples) if each.votes] == [1, 1]
