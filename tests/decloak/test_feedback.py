import pytest

from decloak.feedback import Feedback, Rewrite, labelled_rows, rejected_rows
from pipeline.errors import BadRecord


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("", "give a `label`"),
        (', "label": "toxic"', "label"),
        (', "rejected": [{"start": 1, "end": 3, "word": "b"}]', "outside the text"),
    ],
)
def test_a_correction_that_says_nothing_usable_is_refused(rest, message):
    with pytest.raises(BadRecord, match=message):
        Feedback.from_json(f'{{"id": "1", "text": "ab"{rest}}}')


def test_the_latest_label_stands_and_a_rejection_does_not_erase_it():
    rejection = Feedback(id="1", text="这辣鸡", rejected=(Rewrite(1, 3, "垃圾"),))
    labels = [Feedback(id="1", text="这辣鸡", label=label) for label in ("hate", "normal")]
    corrections = [*labels, rejection, rejection]
    assert labelled_rows(corrections) == [{"id": "1", "text": "这辣鸡", "label": "normal"}]
    assert rejected_rows(corrections) == [{"id": "1", "text": "这辣鸡", "surface": "辣鸡", "word": "垃圾"}]
