"""Adapting one language's model to a site's labelled comments, corrections and unlabelled traffic."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from pipeline.classifying.compact import CompactEmbedding, vocabulary_of
from pipeline.classifying.examples import Example
from pipeline.classifying.model import Model
from pipeline.classifying.options import ADAPTING, Schedule
from pipeline.classifying.questions import TOXIC
from pipeline.errors import DecloakError
from pipeline.training.corrections import are_corrections, learn_corrections
from pipeline.training.dataset import Dataset, split
from pipeline.training.levelling import Level
from pipeline.training.residual import Scored, give_ngrams_a_say, residual
from pipeline.training.trainer import Trainer, domains_of, rehearsal_of

HELD_OUT = 0.25  # one share for all, so that a text with and without its label falls on one side
ENOUGH_TRAFFIC = 500  # unlabelled comments; fewer cannot tell what share is flagged
MOST_FLAGGED = 0.04  # of traffic that can pass for harmless; about as much abuse is missed as is flagged
FEWEST_LABELS = 10  # fewer are learned as corrections
MOST_TARGETS = 1_000  # unlabelled comments for the weighting network
NEW_WEIGHT = 2  # of a new row, against a source row
HEAVIEST = 10  # one row's weight in learning, however much traffic it stands for
UNLABELLED_RATE = 0.1
PENALTY = 0.25


def is_enough(traffic: Sequence[Example]) -> bool:
    return sum(each.weight for each in traffic) >= ENOUGH_TRAFFIC


def _weighed(examples: Sequence[Example]) -> list[Example]:
    return [replace(each, weight=min(each.weight, HEAVIEST) * NEW_WEIGHT) for each in examples]


def _keep_split(model: Model, dataset: Dataset) -> None:
    """A vote that only says toxic is divided between offensive and hate as the model now divides it."""
    if len(rows := np.flatnonzero(dataset.shares[:, -1])):
        abusive = np.array(
            [each.scores[1:] for each in model.assess([dataset.passages[row] for row in rows])]
        )
        dataset.shares[rows, 1:-1] += dataset.shares[rows, -1:] * abusive / abusive.sum(1, keepdims=True)
        dataset.shares[rows, -1] = 0


def _as_weakly_normal(traffic: Scored) -> Scored:
    """The surer the model is of abuse, the less a comment counts as harmless."""
    truth = traffic.truth.copy()
    truth[:, TOXIC] = 0
    return replace(traffic, truth=truth, weights=traffic.weights * (1 - traffic.toxicity))


def _as_anchors(source: Scored) -> Scored:
    """They hold their present answers. Pushed towards their labels, they cost recall on hate of groups."""
    return replace(source, truth=np.full_like(source.truth, np.nan))


class Adaptation:
    """Changes `model` in place. `source` defaults to its rehearsal rows, which keep it from forgetting."""

    def __init__(
        self,
        model: Model,
        trainer: Trainer,
        schedule: Schedule = ADAPTING,
        source: Sequence[Example] | None = None,
    ) -> None:
        self.notes: list[str] = []  # what the user should know of how their comments were used
        self._model = model
        self._trainer = trainer
        self._schedule = schedule
        self._has_own_source = source is not None
        self._source = model.rehearsal if source is None else [each for each in source if each.votes]

    def _dataset(self, examples: Sequence[Example]) -> Dataset:
        return self._trainer.dataset(examples, self._model.plan.language, self._model.domains)

    def _scored(self, examples: Sequence[Example]) -> Scored:
        return Scored.of(self._model, self._dataset(examples))

    def learn(self, examples: Sequence[Example]) -> None:
        model, seed = self._model, self._schedule.seed
        labelled = [each for each in examples if each.votes]
        traffic = [each for each in examples if not each.votes]
        if not labelled and not self._source:
            raise DecloakError(
                "Unlabelled comments need labelled ones to stand against. Add labels, or give --source."
            )
        give_ngrams_a_say(model)
        texts = {each.text for each in labelled}
        self._source = source = [each for each in self._source if each.text not in texts]

        sample, corrections, lessons = labelled, [], []
        if len(labelled) < FEWEST_LABELS or are_corrections(scored := self._scored(_weighed(labelled))):
            sample, corrections = [], labelled
        else:
            lessons.append(scored)

        level = None
        if is_enough(traffic):
            traffic, held_out = split(traffic, HELD_OUT, seed)
            level = Level.of_traffic(model, self._dataset(held_out)) if held_out else None
        elif traffic:
            self.notes.append(f"Unlabelled comments teach little until there are {ENOUGH_TRAFFIC} of them.")
        ordinary = self._ordinary([each for each in traffic if each.text not in texts]) if level else None
        lessons += [_as_weakly_normal(ordinary)] if ordinary else []
        fits_networks = bool(sample) or self._has_own_source or not (corrections or ordinary)
        if fits_networks and not level:
            source, held_out = split(source, HELD_OUT, seed)
            level = Level.of_source(model, self._dataset(held_out)) if held_out else None

        change = None
        if lessons:
            old = [_as_anchors(self._scored(source))] if source else []
            # Against the present networks: once they have learned these rows, they leave no residual.
            change = residual(model, Scored.joined(*lessons, *old), PENALTY)
        if fits_networks:
            self._fit_networks(source, sample, traffic)
        if change is not None:
            model.ngrams.weights.add_(change)
        if level:
            level.restore()
        self.correct(corrections)
        self._remember(sample)

    def _ordinary(self, traffic: Sequence[Example]) -> Scored | None:
        if not traffic or not self._source:
            return None
        scored = self._scored(traffic)
        if (flagged := scored.share(scored.toxicity >= 0.5)) <= MOST_FLAGGED:
            return scored
        self.notes.append(
            f"The model flags {flagged:.0%} of the unlabelled comments, too many to learn them as harmless."
        )
        return None

    def _fit_networks(
        self, source: Sequence[Example], sample: Sequence[Example], traffic: Sequence[Example]
    ) -> None:
        """Tad's adaptation: source rows are weighed by their likeness to the site's comments."""
        if not source and not sample:
            return
        model, schedule = self._model, self._schedule
        domains = domains_of([*source, *sample], model.domains)
        for _ in domains[len(model.domains) :]:
            for network in model.networks.values():
                network.add_domain()
        model.domains = domains
        if not sample:  # source rows alone would drag the model away, so go gently
            schedule = schedule.model_copy(update={"learning_rate": schedule.learning_rate * UNLABELLED_RATE})
        dataset = self._dataset([*source, *_weighed(sample)])
        _keep_split(model, dataset)
        own = self._dataset(sample).passages
        cast(CompactEmbedding, model.compact.embedding).extend(vocabulary_of(own))
        drawn = random.Random(schedule.seed).sample(traffic, min(len(traffic), MOST_TARGETS))
        self._trainer.fit(model, dataset, schedule, own + self._dataset(drawn).passages)

    def correct(self, examples: Sequence[Example]) -> None:
        """Learn labelled comments in a way that leaves others alone."""
        if examples:
            texts = {each.text for each in examples}
            source = self._dataset([each for each in self._source if each.text not in texts])
            learn_corrections(self._model, self._dataset(_weighed(examples)), source)
            self._remember(examples)

    def _remember(self, examples: Sequence[Example]) -> None:
        model, texts = self._model, {each.text for each in examples}
        kept = [each for each in model.rehearsal if each.text not in texts]
        model.rehearsal = rehearsal_of([*kept, *examples], model.plan.rehearsal, self._schedule.seed)
