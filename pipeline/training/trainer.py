"""Training a model from nothing."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import cast

import torch

from pipeline.classifying.compact import CompactEmbedding, vocabulary_of
from pipeline.classifying.encoded import FrozenEmbedding, encoder_embedding
from pipeline.classifying.examples import GENERAL, Example, tally
from pipeline.classifying.model import Model
from pipeline.classifying.network import Tad
from pipeline.classifying.options import Plan, Schedule, Tuning
from pipeline.classifying.passages import Passage
from pipeline.classifying.questions import Heads
from pipeline.classifying.trainable_ngrams import Ngrams
from pipeline.classifying.wording.search import WordingSearch
from pipeline.errors import DecloakError
from pipeline.training.calibration import calibrate
from pipeline.training.dataset import Dataset, Unveil, passages_of, split
from pipeline.training.fitting import Fit
from pipeline.training.linear import fit_ngrams
from pipeline.training.pretrained import WordVectors
from pipeline.training.progress import tracked
from pipeline.training.served import as_served
from pipeline.training.states import remembering
from pipeline.training.tuning import tuning

MAX_DOMAINS = 32


@dataclass(frozen=True)
class Trainer:
    """What training needs beside its data. A run resumes from what an interrupted one left in `work`."""

    unveil: Unveil
    device: torch.device
    work: Path

    @cached_property
    def _wording(self) -> WordingSearch:
        return WordingSearch()

    def dataset(self, examples: Sequence[Example], language: str, domains: Sequence[str] = ()) -> Dataset:
        pairs = list(zip(examples, passages_of(examples, self.unveil), strict=True))
        served = [
            row for pair in tracked(pairs, "Reading") for row in as_served(*pair, language, self._wording)
        ]
        return Dataset.of([example for example, _ in served], [passage for _, passage in served], domains)

    def fit(self, model: Model, dataset: Dataset, schedule: Schedule, target: Sequence[Passage]) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        Fit(model.compact, dataset, schedule, target).run("Fitting the compact network", self.work)
        if model.encoded:
            sample = dataset.for_encoder(model.plan.encoder_characters)
            embedding = cast(FrozenEmbedding, model.encoded.embedding)
            with remembering(embedding, [*sample.passages, *target], self.work):
                Fit(model.encoded, sample, schedule, target).run("Fitting the encoder's network", self.work)

    def tune(self, network: Tad, dataset: Dataset, options: Tuning, target: Sequence[Passage]) -> None:
        torch.manual_seed(options.schedule.seed)
        with tuning(cast(FrozenEmbedding, network.embedding), options):
            sample = dataset.for_encoder(options.characters)
            Fit(network, sample, options.schedule, target).run("Tuning the encoder", self.work)


def domains_of(examples: Sequence[Example], known: Sequence[str] = ()) -> list[str]:
    named = sorted({example.domain for example in examples if example.domain})
    domains = list(dict.fromkeys([*known, *named])) or [GENERAL]
    if len(domains) > MAX_DOMAINS:
        raise DecloakError(
            f"A model has at most {MAX_DOMAINS} domains, not {len(domains)}; check --domain-field."
        )
    return domains


def rehearsal_of(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    drawn = random.Random(seed).sample(examples, min(count, len(examples)))
    return [Example(example.text, example.votes, example.domain, harms=example.harms) for example in drawn]


def untrained(plan: Plan, domains: list[str], dataset: Dataset, device: torch.device) -> Model:
    heads = Heads(harms=bool((dataset.harms == 1).any()))
    vectors = WordVectors(plan.encoder.name) if plan.encoder else None
    vocabulary = vocabulary_of(dataset.passages, vectors.words(plan.language) if vectors else ())
    torch.manual_seed(plan.schedule.seed)
    architecture = plan.architecture
    embedding = CompactEmbedding(vocabulary, architecture.width)
    compact, encoded = Tad(embedding, len(domains), architecture, heads), None
    if plan.encoder and vectors:
        vectors.start(embedding)
        torch.manual_seed(plan.schedule.seed)
        encoded = Tad(
            encoder_embedding(plan.encoder, architecture.width), len(domains), architecture, heads
        ).to(device)
    return Model(plan, domains, Ngrams(heads), compact.to(device), encoded)


def train(examples: Sequence[Example], plan: Plan, trainer: Trainer) -> Model:
    """Unlabelled examples are the target domain, towards which the weighting network leans the rest."""
    labelled = [example for example in examples if example.votes]
    learned, held_out = split(labelled, plan.held_out, plan.schedule.seed)
    if len({example.label == "normal" for example in learned}) < 2:
        raise DecloakError(f"Training needs both normal and abusive comments, and has {tally(learned)}.")
    domains = domains_of(labelled)
    dataset = trainer.dataset(learned, plan.language, domains)
    target = trainer.dataset([example for example in examples if not example.votes], plan.language).passages

    model = untrained(plan, domains, dataset, trainer.device)
    trainer.fit(model, dataset, plan.schedule, target)
    if model.encoded and plan.tuning:
        trainer.tune(model.encoded, dataset, plan.tuning, target)
    fit_ngrams(model.ngrams, dataset)
    calibrate(model, trainer.dataset(held_out, plan.language, domains))
    model.rehearsal = rehearsal_of(learned, plan.rehearsal, plan.schedule.seed)
    model.history = [
        f"Trained on {tally(examples)}, of which {len(held_out):,} were held out to calibrate it."
    ]
    return model
