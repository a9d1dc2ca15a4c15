"""How many rewrites of real comments are wrong, by the model labels in rewrite-labels.tsv.

A label is kept under a hash of the comment and the rewrite, so that the file holds no text of the sets.
"""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.records import OPEN, Unveiled
from recipes.data import lines

LABELS_FILE = Path(__file__).with_name("rewrite-labels.tsv")


class LabelledRewrite(NamedTuple):
    key: str
    label: str | None  # `right` or `wrong`
    comment: int
    shown: str

    @property
    def is_wrong(self) -> bool:
        """A rewrite that nobody has read counts against the filter."""
        return self.label != "right"


def labelled_rewrites(records: Sequence[Unveiled]) -> Iterator[LabelledRewrite]:
    labels = dict(line.split("\t") for line in lines(LABELS_FILE)[1:])
    for number, record in enumerate(records):
        text = record.text
        for span in record.spans:
            if span.cloak != OPEN:
                shown = f"{text[: span.start]}⟦{span.surface}→{span.word}⟧{text[span.end :]}"
                key = hashlib.sha256(shown.encode()).hexdigest()[:12]
                yield LabelledRewrite(key, labels.get(key), number, shown)


def false_rewrite_figures(events: Sequence[Unveiled], everyday: Sequence[Unveiled]) -> dict[str, str]:
    in_events, in_everyday = list(labelled_rewrites(events)), list(labelled_rewrites(everyday))
    unlabelled = [each for each in in_events + in_everyday if not each.label]
    for each in unlabelled:
        print(f"to label: {each.key} {each.shown!r}")
    wrong = sum(each.is_wrong for each in in_events)
    rewritten = {each.comment for each in in_everyday}
    spoilt = {each.comment for each in in_everyday if each.is_wrong}
    return {
        f"right rewrites in {len(events):,} pile-on comments": str(len(in_events) - wrong),
        "wrong rewrites in them, and their share of all": f"{wrong} ({wrong / max(len(in_events), 1):.1%})",
        f"of {len(everyday):,} everyday comments, rewritten": f"{len(rewritten) / len(everyday):.2%}",
        "and wrongly rewritten": f"{len(spoilt) / len(everyday):.2%}",
        "rewrites with no label, counted as wrong": str(len(unlabelled)),
    }
