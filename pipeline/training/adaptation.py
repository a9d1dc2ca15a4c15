"""Adapting a trained model to a new domain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from pipeline.classifying.compact import CompactEmbedding, vocabulary_of
from pipeline.classifying.examples import Example, tally
from pipeline.classifying.model import Model
from pipeline.classifying.options import ADAPTING, Schedule
from pipeline.errors import DecloakError
from pipeline.records import LABELS
from pipeline.training.dataset import passages_of, split
from pipeline.training.trainer import Trainer, domains_of, rehearsal_of

HELD_OUT = 0.2
ENOUGH_TO_CALIBRATE = 200  # labelled comments; with fewer, they are all needed for learning
MOST_ANCHORS = 500  # unlabelled comments that keep the scores in place
UNLABELLED_RATE = 0.1
NGRAM_PENALTY = 0.25
NEW_WEIGHT = 2  # of a new row, against a source row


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

    weighed = [replace(example, weight=example.weight * NEW_WEIGHT) for example in learned]
    dataset = trainer.dataset([*source, *weighed], domains)
    unlabelled = [example for example in examples if not example.votes]
    target = passages_of([*learned, *unlabelled], trainer.unveil)
    calibration = trainer.dataset(held_out if labelled else unlabelled[:MOST_ANCHORS], domains)
    if not labelled:
        # Source rows alone would drag the model away, so go gently and keep the present scores' level.
        schedule = schedule.model_copy(update={"learning_rate": schedule.learning_rate * UNLABELLED_RATE})
        calibration.shares[:, : len(LABELS)] = [each.scores for each in model.assess(calibration.passages)]
    cast(CompactEmbedding, model.compact.embedding).extend(vocabulary_of(dataset.passages[len(source) :]))
    trainer.fit(model, dataset, schedule, target)
    if learned:
        model.ngrams.fit(dataset, NGRAM_PENALTY)
    model.calibrate(calibration)
    model.rehearsal = rehearsal_of([*model.rehearsal, *learned], model.plan.rehearsal, schedule.seed)
    model.history.append(f"Adapted from `{model.version}` on {tally(examples)}.")
