import pytest

from pipeline.training.unveiling_metrics import score_unveiling

ROWS = [
    ("辣鸡", "垃圾", "垃圾"),  # right
    ("沙比", "傻逼", "傻比"),  # half found
    ("木狗", "母狗", "牧狗"),  # found, but corrected wrongly
    ("星星", "星星", "猩猩"),  # spoilt
    ("你好\n", "你好", '"你好"'),  # left alone
]


def test_sentence_precision_is_over_the_changed_sentences():
    measures = score_unveiling(ROWS)["sentence"]
    assert measures["correction"] == pytest.approx((25, 100 / 3, 200 / 7, 40))
    assert measures["detection"] == pytest.approx((50, 200 / 3, 400 / 7, 60))


def test_a_wrong_correction_of_a_cloaked_character_is_a_miss_only():
    measures = score_unveiling(ROWS)["character"]
    assert measures["correction"] == pytest.approx((60, 60, 60, 60))
    assert measures["detection"] == pytest.approx((200 / 3, 80, 800 / 11, 70))


def test_a_restoration_that_changes_length_counts_as_a_sentence():
    assert score_unveiling([("你是sha bi", "你是傻逼", "你是傻逼")])["sentence"]["correction"].f1 == 100
