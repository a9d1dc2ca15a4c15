"""Scoring verdicts against labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support

from pipeline.classifying.examples import TOXIC, Example
from pipeline.records import LABELS, Verdict

BINS = 10


def toxic_or_not(labels: Sequence[str | None]) -> list[str]:
    return ["normal" if label == "normal" else TOXIC for label in labels]


def macro_f1(truth: Sequence[Any], predicted: Sequence[Any]) -> float:
    return float(f1_score(truth, predicted, average="macro", zero_division=0))


def calibration_error(toxic: Sequence[bool], toxicity: Sequence[float]) -> float:
    """Expected calibration error: the gap between toxicity and the toxic share, over ten equal bins."""
    scores = np.array(toxicity)
    bins = np.minimum((scores * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, scores - np.array(toxic))).sum() / len(scores))


def _class_report(truth: Sequence[str], predicted: Sequence[str], classes: Sequence[str]) -> dict[str, Any]:
    columns = precision_recall_fscore_support(truth, predicted, labels=classes, zero_division=0)
    return {
        "rows": len(truth),
        "macro_f1": round(macro_f1(truth, predicted), 4),
        "classes": {
            name: {
                "precision": round(precision, 4),
                "recall": round(recall, 4),
                "f1": round(f1, 4),
                "rows": int(rows),
            }
            for name, (precision, recall, f1, rows) in zip(
                classes, np.transpose(columns).tolist(), strict=True
            )
        },
        "confusion": {
            name: dict(zip(classes, row, strict=True))
            for name, row in zip(
                classes, confusion_matrix(truth, predicted, labels=classes).tolist(), strict=True
            )
        },
    }


def classification_report(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """Of verdicts that have a label. There are three classes, or two if some examples only say toxic."""
    truth, predicted = [each.label for each in examples], [str(each.label) for each in verdicts]
    classes: Sequence[str] = LABELS
    if TOXIC in truth:
        truth, predicted, classes = toxic_or_not(truth), toxic_or_not(predicted), ("normal", TOXIC)
    domains = {}
    for domain in sorted({each.domain for each in examples if each.domain}):
        rows = [number for number, each in enumerate(examples) if each.domain == domain]
        found = [verdicts[row].domain == domain for row in rows if truth[row] != "normal"]
        domains[domain] = _class_report(
            [truth[row] for row in rows], [predicted[row] for row in rows], classes
        )
        domains[domain]["domain_accuracy"] = round(sum(found) / len(found), 4) if found else None
    toxicity = [1 - each.scores["normal"] for each in verdicts if each.scores]
    return _class_report(truth, predicted, classes) | {
        "toxic_macro_f1": round(macro_f1(toxic_or_not(truth), toxic_or_not(predicted)), 4),
        "calibration_error": round(calibration_error([label != "normal" for label in truth], toxicity), 4),
        "domains": domains,
    }
