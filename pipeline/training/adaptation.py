"""Adapting a trained model to a new domain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from pipeline.classifying.compact import CompactEmbedding, vocabulary_of
from pipeline.classifying.examples import Example, tally
from pipeline.classifying.model import Model
from pipeline.classifying.options import ADAPTING, Schedule
from pipeline.errors import DecloakError
from pipeline.records import LABELS
from pipeline.training.calibration import calibrate
from pipeline.training.dataset import Dataset, split
from pipeline.training.linear import fit_ngrams
from pipeline.training.trainer import Trainer, domains_of, rehearsal_of

HELD_OUT = 0.2
ENOUGH_TO_CALIBRATE = 200  # labelled comments; with fewer, they are all needed for learning
MOST_ANCHORS = 500  # unlabelled comments that keep the scores in place
UNLABELLED_RATE = 0.1
NGRAM_PENALTY = 0.25
NEW_WEIGHT = 2  # of a new row, against a source row


def _keep_split(model: Model, dataset: Dataset) -> None:
    """A vote that only says toxic is divided between offensive and hate as the model now divides it."""
    if len(rows := np.flatnonzero(dataset.shares[:, -1])):
        abusive = np.array(
            [each.scores[1:] for each in model.assess([dataset.passages[row] for row in rows])]
        )
        dataset.shares[rows, 1:-1] += dataset.shares[rows, -1:] * abusive / abusive.sum(1, keepdims=True)
        dataset.shares[rows, -1] = 0


def adapt(
    model: Model,
    examples: Sequence[Example],
    trainer: Trainer,
    schedule: Schedule = ADAPTING,
    source: Sequence[Example] | None = None,
) -> None:
    """Go on training, on the labelled examples and on `source` rows weighed by their likeness to all of them.

    The source defaults to the model's rehearsal rows, which also keep it from forgetting.
    """
    source = model.rehearsal if source is None else [example for example in source if example.votes]
    labelled = [example for example in examples if example.votes]
    if not labelled and not (source and schedule.weighting):
        raise DecloakError(
            "Unlabelled comments only weigh labelled ones. Add labels, or give --source with weighting on."
        )
    learned, held_out = split(labelled, HELD_OUT * (len(labelled) >= ENOUGH_TO_CALIBRATE), schedule.seed)

    domains = domains_of([*source, *labelled], model.domains)
    for _ in domains[len(model.domains) :]:
        for network in model.networks.values():
            network.add_domain()
    model.domains = domains

    language = model.plan.language
    weighed = [replace(example, weight=example.weight * NEW_WEIGHT) for example in learned]
    dataset = trainer.dataset([*source, *weighed], language, domains)
    unlabelled = [example for example in examples if not example.votes]
    target = trainer.dataset([*learned, *unlabelled], language).passages
    calibration = trainer.dataset(held_out if labelled else unlabelled[:MOST_ANCHORS], language, domains)
    _keep_split(model, dataset)
    _keep_split(model, calibration)
    if not labelled:
        # Source rows alone would drag the model away, so go gently and keep the present scores' level.
        schedule = schedule.model_copy(update={"learning_rate": schedule.learning_rate * UNLABELLED_RATE})
        calibration.shares[:, : len(LABELS)] = [each.scores for each in model.assess(calibration.passages)]
    cast(CompactEmbedding, model.compact.embedding).extend(
        vocabulary_of(trainer.dataset(learned, language).passages)
    )
    trainer.fit(model, dataset, schedule, target)
    if learned:
        fit_ngrams(model.ngrams, dataset, NGRAM_PENALTY)
    calibrate(model, calibration)
    model.rehearsal = rehearsal_of([*model.rehearsal, *learned], model.plan.rehearsal, schedule.seed)
    model.history.append(f"Adapted from `{model.version}` on {tally(examples)}.")
