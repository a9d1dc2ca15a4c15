"""Teaching the n-gram member what the whole blend gets wrong. It takes seconds, and needs no old data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_array, diags_array, vstack
from scipy.special import expit, logit
from torch.nn.functional import binary_cross_entropy_with_logits

from pipeline.classifying.blend import Blend
from pipeline.classifying.model import Model
from pipeline.classifying.ngrams import BUCKETS, RESERVED
from pipeline.classifying.questions import FIRST_HARM, HATE, TOXIC, answers_of
from pipeline.training.dataset import Dataset
from pipeline.training.linear import table_of

ITERATIONS = 30
BIAS_FREEDOM = 3.0
LEAST_SAY = 0.1  # the weight in a blend below which the member could change nothing


def give_ngrams_a_say(model: Model) -> None:
    """Calibration may have left the member out of a blend."""

    def raised(blend: Blend) -> Blend:
        toxic, hate = ((max(first, LEAST_SAY), *rest) for first, *rest in (blend.toxic, blend.hate))
        return Blend(toxic=toxic, hate=hate)

    model.compact_blend, model.encoded_blend = raised(model.compact_blend), raised(model.encoded_blend)


def _say(blend: Blend, questions: int) -> list[float]:
    """The member's weight on each question."""
    return [blend.toxic[0], blend.hate[0], *[1 / (len(blend.toxic) - 1)] * (questions - FIRST_HARM)]


@dataclass(frozen=True)
class Scored:
    """A dataset's rows with a model's answers. One that reaches the encoder is here for each blend."""

    table: csr_array
    answers: np.ndarray  # log odds, as (rows, questions)
    say: np.ndarray  # how far each moves with the member's
    truth: np.ndarray  # the chance that each should have, or NaN to keep the present one
    weights: np.ndarray

    @classmethod
    def of(cls, model: Model, dataset: Dataset, *, encode_all: bool = False) -> Self:
        opinions = model.compact_opinions(dataset.passages)
        answers = model.compact_blend.answers(opinions.members)
        questions = answers.shape[1]
        say = [_say(model.compact_blend, questions)] * len(dataset)
        unsure = np.arange(len(dataset)) if encode_all and model.encoded else model.unsure(opinions)
        if len(unsure):
            members = model.all_opinions(dataset.passages, opinions, unsure).members
            answers = np.concatenate([answers, model.encoded_blend.answers(members)])
            say += [_say(model.encoded_blend, questions)] * len(unsure)
        rows = np.concatenate([np.arange(len(dataset)), unsure])
        normal, offensive, hate, _ = dataset.shares.T
        with np.errstate(invalid="ignore"):
            truth = np.column_stack(
                [1 - normal / dataset.shares.sum(1), hate / (offensive + hate), dataset.harms]
            )
        weights = (dataset.weights / np.bincount(rows))[rows]
        table = table_of(dataset.passages)[rows]
        return cls(table, answers, np.reshape(say, answers.shape), truth[rows, :questions], weights)

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        arrays = ([getattr(part, name) for part in parts] for name in ("answers", "say", "truth", "weights"))
        return cls(vstack([part.table for part in parts], "csr"), *map(np.concatenate, arrays))

    @property
    def toxicity(self) -> np.ndarray:
        return expit(self.answers[:, TOXIC])

    def share(self, chosen: np.ndarray) -> float:
        """Of the whole weight."""
        return float(self.weights @ chosen / max(self.weights.sum(), 1e-12))


def _freedom(table: csr_array, frozen: np.ndarray | None) -> np.ndarray:
    """How far each bucket may move. Rare n-grams move more freely, as under TF-IDF."""
    counts = np.bincount(table.indices, minlength=BUCKETS)
    rarity = 1 + np.log((1 + table.shape[0]) / (1 + counts))
    freedom = rarity / rarity[table.indices].mean()
    freedom[:RESERVED] = 1
    freedom[0] = BIAS_FREEDOM
    return freedom * (counts > 0) * (1 if frozen is None else ~frozen)


def residual(
    model: Model, rows: Scored, penalty: float, frozen: np.ndarray | None = None, *, at_least: bool = False
) -> torch.Tensor:
    """The change to the member's weights that brings the rows' answers towards their truth.

    With `at_least`, an answer that is surer than its truth is not pulled back.
    """
    ngrams = model.ngrams
    freedom = _freedom(rows.table, frozen) / model.compact_blend.toxic[0]
    moving = np.flatnonzero(freedom)
    whole = torch.zeros_like(ngrams.weights)
    if not len(moving):
        return whole
    table = (rows.table[:, moving] @ diags_array(freedom[moving])).astype(np.float32)
    truth = np.where(np.isnan(rows.truth), expit(rows.answers), rows.truth)
    weights = np.repeat(rows.weights[:, None], truth.shape[1], 1)
    weights[:, HATE:] *= truth[:, [TOXIC]]  # the other questions are asked only of what is toxic
    enough = torch.from_numpy(logit(truth))
    lowest = enough.where(torch.from_numpy(at_least & (rows.truth < 0.5)), -torch.inf)
    highest = enough.where(torch.from_numpy(at_least & (rows.truth >= 0.5)), torch.inf)
    outputs = torch.from_numpy(rows.table @ ngrams.weights.numpy()).double()
    say = torch.from_numpy(rows.say)
    others = torch.from_numpy(rows.answers) - say * answers_of(*ngrams.split(outputs))
    change = torch.zeros(len(moving), outputs.shape[1])
    optimiser = torch.optim.LBFGS(
        [change], max_iter=ITERATIONS, history_size=6, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        moved = torch.from_numpy(table @ change.numpy()).requires_grad_()
        answers = (others + say * answers_of(*ngrams.split(outputs + moved))).clamp(lowest, highest)
        misfit = binary_cross_entropy_with_logits(
            answers, torch.from_numpy(truth).double(), torch.from_numpy(weights), reduction="sum"
        )
        (slope,) = torch.autograd.grad(misfit, moved)
        change.grad = torch.from_numpy(table.T @ slope.numpy()) + 2 * penalty * change
        return misfit.detach() + penalty * change.square().sum()

    optimiser.step(loss)
    whole[moving] = change * torch.from_numpy(freedom[moving, None]).float()
    return whole
