import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.replay.compare import Disagreement
from decloak.feedback import RejectedRewrite
from decloak.review.records import Decision
from decloak.review.sides import right_side
from pipeline.records import LABELS
from tests.support.verdicts import CLOAKED, verdict

FINAL = ["allow", "hide", "block"]
VERDICTS = st.builds(
    verdict, st.just("1"), st.sampled_from([*FINAL, "review"]), label=st.sampled_from(LABELS)
)


def decision(action, label=None, **more):
    fixed = {"id": "1", "item": "", "moderator": "a", "text": "", "source": None, "meta": {}}
    return Decision(action=action, previous_action="review", label=label, **fixed, **more)


@pytest.mark.parametrize(
    ("before", "after", "decided", "right"),
    [
        ("allow", "block", "block", "after"),
        ("allow", "review", "block", "after"),
        ("allow", "review", "allow", "before"),
        ("review", "block", "allow", "before"),
        ("review", "hide", "block", "after"),
        ("hide", "block", "hide", "before"),
        ("hide", "block", "allow", "neither"),
    ],
)
def test_the_side_whose_action_is_nearer_to_the_decision_is_right(before, after, decided, right):
    assert right_side(Disagreement(verdict("1", before), verdict("1", after)), decision(decided)) == right


def test_where_the_actions_agree_a_label_or_a_rejected_rewrite_settles_it():
    labels = Disagreement(verdict("1", label="offensive"), verdict("1", label="hate"))
    assert [right_side(labels, decision("block", each)) for each in ("hate", None)] == ["after", "neither"]
    texts = Disagreement(verdict("1", text=CLOAKED["text"]), verdict("1", **CLOAKED))
    assert right_side(texts, decision("allow", rejected=(RejectedRewrite(4, 6, "傻逼"),))) == "before"
    assert right_side(texts, None) == "undecided"


@given(VERDICTS, VERDICTS, st.builds(decision, st.sampled_from(FINAL), st.sampled_from([None, *LABELS])))
def test_neither_side_is_favoured(one, other, decided):
    mirrored = {"before": "after", "after": "before", "neither": "neither"}
    forwards, backwards = (right_side(Disagreement(*each), decided) for each in ((one, other), (other, one)))
    assert backwards == mirrored[forwards]
