"""C2TU's measures of unveiling (Appendix D), as its Table 1 computes them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

TRIMMED = " \n\"'"


class Measure(NamedTuple):
    """Percentages."""

    precision: float
    recall: float
    f1: float
    accuracy: float


def _measure(right: int, claimed: int, cloaked: int, left_alone: int, total: int) -> Measure:
    ratios = (right, claimed), (right, cloaked), (2 * right, claimed + cloaked), (right + left_alone, total)
    return Measure(*(100 * part / whole if whole else 0.0 for part, whole in ratios))


def score_unveiling(rows: Iterable[tuple[str, str, str]]) -> dict[str, dict[str, Measure]]:
    """Measures by level and task, from rows of (cloaked, original, output).

    Table 1 takes a sentence's precision over all changed sentences, although the appendix does not.
    Characters are counted only in rows whose three texts line up.
    """
    sentences: Counter[str] = Counter()
    characters: Counter[str] = Counter()
    for row in rows:
        source, target, output = (text.strip(TRIMMED) for text in row)
        lined_up = len(source) == len(target) == len(output)
        triples = list(zip(source, target, output, strict=True)) if lined_up else []
        cloaked = source != target
        found = output == target or (
            lined_up and all((old != new) == (old != meant) for old, meant, new in triples)
        )
        sentences.update(
            total=1,
            cloaked=cloaked,
            changed=output != source,
            left_alone=not cloaked and output == source,
            detection=cloaked and found,
            correction=cloaked and output == target,
        )
        for (old, meant, new), count in Counter(triples).items():
            characters["total"] += count
            if old == meant:
                characters["left_alone" if new == old else "spoilt"] += count
            else:
                characters.update(
                    cloaked=count, detection=count * (new != old), correction=count * (new == meant)
                )
    return {
        level: {
            task: _measure(
                counts[task],
                counts["changed"] if level == "sentence" else counts[task] + counts["spoilt"],
                counts["cloaked"],
                counts["left_alone"],
                counts["total"],
            )
            for task in ("detection", "correction")
        }
        for level, counts in (("sentence", sentences), ("character", characters))
    }
