"""A softmax over the explanations of each new surface."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from pipeline.training.discovery.evidence import Features
from pipeline.training.discovery.scoring import BIAS, DISGUISE, READING, UNREAD, Weights

KINDS = (*UNREAD, DISGUISE)
PENALTY = 0.3
OWN_PENALTY = 2.0  # on how far each explanation's weights depart from those that all three share
FIRST_BIAS = -8.0


class Explained(NamedTuple):
    features: Features
    readings: list[Features]
    kind: str | None  # None for an ordinary word
    reading: int = 0  # which is right, for a disguise


def _centred(rows: Sequence[Features]) -> tuple[list[str], np.ndarray, np.ndarray]:
    names = sorted({name for row in rows for name in row})
    table = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    return names, table - table.mean(0), table.mean(0)


def fit(examples: Sequence[Explained]) -> Weights:
    names, surfaces, means = _centred([each.features for each in examples])
    reading_names, readings, reading_means = _centred([one for each in examples for one in each.readings])
    surfaces = np.column_stack([surfaces, np.ones(len(examples))])
    sizes = np.array([len(each.readings) for each in examples])
    owners = np.arange(len(examples)).repeat(sizes)
    is_kind = np.array([[each.kind == kind for each in examples] for kind in KINDS])
    right = (sizes.cumsum() - sizes + [each.reading for each in examples])[is_kind[-1]]
    seen, seen_in_readings = is_kind @ surfaces, readings[right].sum(0)

    # The shared weights, each explanation's departure from them, and the readings'. Biases go nearly free.
    row_penalties = np.outer([PENALTY, *(OWN_PENALTY for _ in KINDS)], [*(1 for _ in names), 0.01])
    penalties = np.append(row_penalties, np.full(len(reading_names), PENALTY))
    # The optimiser works on features of like spread, or it stops far from the best.
    scales = 1 / np.append(np.tile(surfaces.std(0), 1 + len(KINDS)), readings.std(0)).clip(min=0.3)

    def unpacked(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = flat[: row_penalties.size].reshape(row_penalties.shape)
        return rows[0] + rows[1:], flat[row_penalties.size :]

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        flat = scaled * scales
        weights, reading_weights = unpacked(flat)
        logs = weights @ surfaces.T
        of_readings = np.exp((logs[-1, owners] + readings @ reading_weights).clip(max=50))
        odds = np.vstack([np.exp(logs[:-1].clip(max=50)), np.bincount(owners, of_readings, len(examples))])
        totals = 1 + odds.sum(0)
        slopes = odds / totals @ surfaces - seen
        reading_slopes = of_readings / totals[owners] @ readings - seen_in_readings
        misfit = np.log(totals).sum() - (weights * seen).sum() - reading_weights @ seen_in_readings
        slope = np.concatenate([slopes.sum(0), slopes.ravel(), reading_slopes]) + penalties * flat
        return misfit + penalties @ flat**2 / 2, slope * scales

    start = np.zeros(len(scales))
    start[len(names)] = FIRST_BIAS
    best = minimize(loss, start / scales, jac=True, method="L-BFGS-B", options={"maxcor": 40})
    weights, reading_weights = unpacked(best.x * scales)
    weights[:, -1] -= weights[:, :-1] @ means
    weights[-1, -1] -= reading_weights @ reading_means
    return {
        kind: dict(zip([*names, BIAS], row, strict=True))
        for kind, row in zip(KINDS, weights.round(2).tolist(), strict=True)
    } | {READING: dict(zip(reading_names, reading_weights.round(2).tolist(), strict=True))}
