import pytest

from decloak.feedback import Feedback, RejectedRewrite, export_rows, labelled_rows, rejected_rows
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
    rejection = Feedback(id="1", text="这辣鸡", rejected=(RejectedRewrite(1, 3, "垃圾"),))
    labels = [Feedback(id="1", text="这辣鸡", label=label) for label in ("hate", "normal")]
    corrections = [*labels, rejection, rejection]
    assert labelled_rows(corrections) == [{"id": "1", "text": "这辣鸡", "label": "normal"}]
    assert rejected_rows(corrections) == [{"id": "1", "text": "这辣鸡", "surface": "辣鸡", "word": "垃圾"}]


def test_fields_that_we_do_not_know_are_kept():
    sent = '{"id": "1", "text": "ab", "label": "hate", "note": "见上文", "extra": [1], "by": {"id": 7}}'
    feedback = Feedback.from_json(Feedback.from_json(sent).to_json())
    own = {"note": "见上文", "extra": [1], "by": {"id": 7}}
    assert feedback.to_dict().items() >= own.items()
    assert export_rows([feedback]) == [{"id": "1", "text": "ab", "label": "hate", **own}]


def test_the_export_has_only_rows_that_adapt_reads_and_that_were_not_undone():
    corrections = [
        *(Feedback(id="1", text=text, label="normal") for text in ("", " \n", "好" * 10_001)),
        Feedback(id="2", text="a", label="normal"),
        Feedback(id="2", text="a", label="hate", extra={"decision": "d"}),
        Feedback(id="2", text="a", extra={"withdraws": "d"}),
    ]
    assert export_rows(corrections) == [{"id": "2", "text": "a", "label": "normal"}]
