"""Choosing a policy's threshold from labelled comments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

WIDTH, HEIGHT = 51, 11


@dataclass(frozen=True, slots=True)
class Point:
    """What a rule catches if it fires at `threshold` or above."""

    threshold: float
    precision: float
    recall: float
    caught: int


def precision_recall(toxic: Sequence[bool], scores: Sequence[float]) -> list[Point]:
    """One point for each distinct score, from the lowest threshold up. Empty if nothing is toxic."""
    from sklearn.metrics import precision_recall_curve

    if not any(toxic):
        return []
    precisions, recalls, thresholds = precision_recall_curve(toxic, scores)
    caught = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    columns = thresholds.tolist(), precisions[:-1].tolist(), recalls[:-1].tolist(), caught.tolist()
    return [Point(*row) for row in zip(*columns, strict=True)]


def suggest(curve: Sequence[Point], precision: float) -> Point | None:
    """The threshold that catches the most toxic comments at this precision or better, if one does."""
    enough = [point for point in curve if point.precision >= precision]
    return max(enough, key=lambda point: (point.recall, point.precision), default=None)


def draw_text(curve: Sequence[Point], chosen: Point | None = None) -> str:
    """The best precision to be had at each recall, in characters."""
    grid = [[" "] * WIDTH for _ in range(HEIGHT)]
    for column in range(WIDTH if curve else 0):
        best = max(point.precision for point in curve if point.recall >= column / (WIDTH - 1))
        grid[round((1 - best) * (HEIGHT - 1))][column] = "*"
    if chosen:
        grid[round((1 - chosen.precision) * (HEIGHT - 1))][round(chosen.recall * (WIDTH - 1))] = "O"
    rows = [f"{1 - row / (HEIGHT - 1):.1f} |{''.join(cells)}".rstrip() for row, cells in enumerate(grid)]
    ticks = "".join(f"{tick / 5:<10.1f}" for tick in range(6)).rstrip()
    return "\n".join(["precision", *rows, "    +" + "-" * WIDTH, f"    {ticks}  recall"])


def draw_svg(curve: Sequence[Point], chosen: Point | None = None) -> str:
    def place(recall: float, precision: float) -> str:
        return f"{60 + 400 * recall:.1f},{420 - 400 * precision:.1f}"

    def text(recall: float, precision: float, words: str, anchor: str = "middle") -> str:
        return (
            f'<text transform="translate({place(recall, precision)})" text-anchor="{anchor}">{words}</text>'
        )

    parts = ['<rect width="490" height="470" fill="white"/>', text(0.5, -0.1, "recall")]
    parts.append('<text transform="translate(18,220) rotate(-90)" text-anchor="middle">precision</text>')
    for tick in (0.0, 0.2, 0.4, 0.6, 0.8, 1.0):
        grid = f"M{place(tick, 0)} L{place(tick, 1)} M{place(0, tick)} L{place(1, tick)}"
        parts += [f'<path d="{grid}" stroke="#ddd"/>', text(tick, -0.05, str(tick))]
        parts.append(text(-0.02, tick - 0.01, str(tick), "end"))
    line = " ".join(dict.fromkeys(place(point.recall, point.precision) for point in curve))
    parts.append(f'<polyline points="{line}" fill="none" stroke="#4f46e5" stroke-width="2"/>')
    if chosen:
        spot = place(chosen.recall, chosen.precision)
        parts.append(f'<circle transform="translate({spot})" r="5" fill="#dc2626"/>')
        note = f"● {chosen.threshold}: precision {chosen.precision:.1%}, recall {chosen.recall:.1%}"
        parts.append(text(0.03, 0.04, note, "start"))
    head = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 490 470" style="font: 13px sans-serif">'
    return "\n".join([head, *parts, "</svg>\n"])
