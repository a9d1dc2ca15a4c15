from types import SimpleNamespace

import pytest

from pipeline.classifying.examples import Example
from pipeline.training.metrics import calibration_error, classification_report


def report(truth, given):
    examples = [Example("", (label,), domain) for label, domain in zip(truth, "aabb", strict=True)]
    verdicts = [SimpleNamespace(label=label, domain="a", scores={"normal": 0.5}) for label in given]
    return classification_report(examples, verdicts)


def test_a_report_counts_by_class_and_by_domain():
    found = report(["normal", "hate", "hate", "offensive"], ["normal", "hate", "normal", "hate"])
    assert found["confusion"]["hate"] == {"normal": 1, "offensive": 0, "hate": 1}
    assert found["classes"]["normal"] == {"precision": 0.5, "recall": 1.0, "f1": 0.6667, "rows": 1}
    assert found["macro_f1"] == pytest.approx((2 / 3 + 0 + 0.5) / 3, abs=1e-4)
    assert [(own["macro_f1"], own["domain_accuracy"]) for own in found["domains"].values()] == [
        (1, 1),
        (0, 0),
    ]


def test_rows_that_only_say_toxic_make_two_classes():
    found = report(["normal", "toxic", "hate", "toxic"], ["normal", "hate", "offensive", "offensive"])
    assert (list(found["classes"]), found["macro_f1"]) == (["normal", "toxic"], 1)


def test_calibration_errors_in_opposite_directions_do_not_cancel():
    assert calibration_error([True, False, True, False], [1.0, 1.0, 0.1, 0.1]) == pytest.approx(0.45)
