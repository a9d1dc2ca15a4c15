import pytest

from decloak.feedback import Feedback, RejectedRewrite
from decloak.proposals import ExampleSource, Proposal
from decloak.review import erasure, proposals
from decloak.review.allow_phrases import proposed_allow_phrases
from decloak.review.errors import Conflict, Unknown
from pipeline.records import now_ms
from tests.support.verdicts import verdict


def found(*surfaces):
    sources = [ExampleSource("1", "ann"), ExampleSource("2", "bo"), ExampleSource("3", None)]
    return [
        (Proposal(surface=each, word=None, count=3, examples=("one\0", "two", "three")), sources)
        for each in surfaces
    ]


def listed(review, state="pending"):
    return [each.surface for each in review.read(proposals.listed, state, 100)]


def rejection(text, surface, word="装逼", label=None):
    start = text.index(surface)
    return Feedback(
        id=text, text=text, label=label, rejected=(RejectedRewrite(start, start + len(surface), word),)
    )


def test_a_decided_proposal_does_not_return_unless_its_rejection_is_taken_back(review):
    review.write(proposals.add, found("甲乙", "丙丁", "戊己"))
    first, second, _ = map(proposals.key_of, review.read(proposals.listed, "pending", 100))
    review.write(proposals.decide, first, "rejected", "a")
    assert [review.write(proposals.decide, second, "accepted", "a")[1] for _ in range(2)] == [True, False]
    review.write(proposals.add, found("甲乙", "丙丁", "庚辛", "戊己"))
    assert (listed(review), listed(review, "rejected")) == (["庚辛", "戊己"], ["甲乙"])
    assert set(review.read(proposals.settled_surfaces)) == {"甲乙", "丙丁"}

    for key, state, error in (
        (first, "accepted", Conflict),
        (second, "pending", Conflict),
        ("\0", "rejected", Unknown),
    ):
        with pytest.raises(error):
            review.write(proposals.decide, key, state, "b")
    review.write(proposals.decide, first, "pending", "b")
    assert "甲乙" in listed(review)


def test_examples_are_erased_with_their_comment_or_author_and_do_not_come_back(review):
    review.write(proposals.add, found("甲乙"))
    for subject, name, left in (("author", "bo", ("one\0", "three")), ("comment", "1", ("three",))):
        review.write(erasure.forget, subject, name, review.settings)
        assert review.read(proposals.listed, "pending", 1)[0].examples == left
    review.write(proposals.add, found("甲乙"))
    assert review.read(proposals.listed, "pending", 1)[0].examples == ("three",)


def test_retention_takes_examples_and_what_waits_but_no_decision(review, monkeypatch):
    review.write(proposals.add, found("甲乙", "丙丁"))
    review.write(proposals.decide, proposals.key_of(found("甲乙")[0][0]), "rejected", "a")
    monkeypatch.setattr(erasure, "now_ms", lambda: now_ms() + 91 * 86_400_000)
    review.write(erasure.expire, review.settings)
    assert listed(review) == []
    assert [(each.surface, each.examples) for each in review.read(proposals.listed, "rejected", 9)] == [
        ("甲乙", ())
    ]


def test_a_rewrite_rejected_three_times_is_proposed_until_a_rejection_is_undone(review):
    verdicts = [verdict(str(at), text=text) for at, text in enumerate(["吃沙比", "沙比好", "买点沙比酱"])]
    review.add(*verdicts)
    for each in verdicts:
        assert listed(review) == []
        start = each.text.index("沙比")
        decision = review.decide(each, "allow", rejected=(RejectedRewrite(start, start + 2, "傻逼"),))
    (phrase,) = review.read(proposals.listed, "pending", 9)
    assert (phrase.kind, phrase.surface, phrase.word, phrase.count) == ("allow", "沙比", "傻逼", 3)
    for state, waiting in (("rejected", []), ("pending", ["沙比"])):
        review.write(proposals.decide, proposals.key_of(phrase), state, "a")
        assert listed(review) == waiting
    review.undo(decision)
    assert listed(review) == []


def test_an_allow_phrase_takes_in_the_words_that_always_stand_around_it():
    texts = ["包装比较好", "这个包装比较结实。", "外包装比较旧"]
    assert [each.surface for each in proposed_allow_phrases([rejection(text, "装比") for text in texts])] == [
        "包装比较"
    ]
    texts = ["the SB Nation post", "on sb nation today", "sb nation says"]
    rejections = [rejection(text, "SB" if "SB" in text else "sb", "傻逼") for text in texts]
    assert [each.surface for each in proposed_allow_phrases(rejections)] == ["sb nation"]


def test_a_phrase_that_is_as_often_abuse_is_not_proposed_nor_is_one_text_sent_thrice():
    rejections = [rejection(text, "装比") for text in ("装比好", "看装比", "新装比旧")]
    abuse = [Feedback(id=text, text=text, label="offensive") for text in ("别装比", "装比犯", "真能装比")]
    assert proposed_allow_phrases(rejections + abuse[:2]) and not proposed_allow_phrases(rejections + abuse)
    assert not proposed_allow_phrases([rejections[0]] * 3)
