"""Fits a shipped model's blends on rows under measure/, since held-out training rows are easier than traffic.

Six numbers a language: the weights of the two compact members, those of their blend and of the encoder,
and a bias for each profile. Whether abuse is hate stays as training fitted it.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from pipeline.classifying.blend import Blend
from pipeline.classifying.examples import Example
from pipeline.classifying.model import Model
from pipeline.classifying.questions import TOXIC
from pipeline.classifying.stage import ClassifyStage
from pipeline.records import Comment
from pipeline.settings import PipelineSettings, Profile
from pipeline.training.trainer import Trainer
from recipes import labelled
from recipes.english import unlearned_talk

EVERYDAY_FLAGGED = 0.012  # the share of everyday Chinese comments that each profile may flag
ROWS_A_SET = 1_500
ROUNDS = 2  # a bias also moves what the encoder and the excerpts see, so it is set twice


def _sets(data: Path, language: str) -> list[list[Example]]:
    # HateCheck calls abuse of a person or a trade non-hateful, which says nothing of its toxicity.
    personal = {each.text for each in labelled.hatecheck(data, language, "target_")}
    hatecheck = [each for each in labelled.hatecheck(data, language) if each.text not in personal]
    kind = labelled.hatecheck(data, language, "ident_")  # a set of their own, or they are outvoted
    if language == "en":
        return [hatecheck, kind, labelled.surge(data), unlearned_talk(data)]
    return [hatecheck, kind, labelled.pcr(data), labelled.cold(data, "dev"), labelled.harmless(data)]


def _weighed_alike(sets: Sequence[list[Example]]) -> list[Example]:
    samples = [each[:: -(-len(each) // ROWS_A_SET)] for each in sets]
    return [replace(row, weight=ROWS_A_SET / len(sample)) for sample in samples for row in sample]


def _regression(members: Sequence[np.ndarray], toxic: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A weight for each member, and then a bias. A member that would count against itself is left out."""
    answers = np.stack(members, 1)
    fitted = LogisticRegression().fit(answers, toxic, weights)
    if (harmful := fitted.coef_[0] < 0).any():
        fitted.fit(answers * ~harmful, toxic, weights)
    return np.append(fitted.coef_[0], fitted.intercept_)


def _with_toxic(blend: Blend, weights: Sequence[float] | np.ndarray) -> Blend:
    return Blend(toxic=tuple(np.round(weights, 4).tolist()), hate=blend.hate)


def _fit_weights(model: Model, examples: Sequence[Example], trainer: Trainer) -> None:
    dataset = trainer.dataset(examples, model.plan.language).for_encoder(None)
    toxic = dataset.shares[:, 0] < 0.5
    opinions = model.compact_opinions(dataset.passages)
    members = model.all_opinions(dataset.passages, opinions, np.arange(len(dataset))).members
    *compact_members, encoded = (member[:, TOXIC] for member in members)
    compact = _regression(compact_members, toxic, dataset.weights)
    share, *rest = _regression([compact[:-1] @ compact_members, encoded], toxic, dataset.weights)
    model.compact_blend = _with_toxic(model.compact_blend, compact)
    model.encoded_blend = _with_toxic(model.encoded_blend, [*(share * compact[:-1]), *rest])


def _fit_biases(model: Model, harmless: Sequence[Example], trainer: Trainer) -> None:
    records = trainer.unveil([Comment("", each.text) for each in harmless])

    def shifted(blend: Blend, profile: Profile, served: Model) -> Blend:
        stage = ClassifyStage(PipelineSettings(profile=profile, cache_size=0))
        stage.models[model.plan.language] = served
        toxicity = [1 - each.scores["normal"] if each.scores else 1 for each in stage(records)]
        *weights, bias = blend.toxic
        return _with_toxic(blend, [*weights, bias - logit(np.quantile(toxicity, 1 - EVERYDAY_FLAGGED))])

    for _ in range(ROUNDS):
        model.compact_blend = shifted(model.compact_blend, "fast", replace(model, encoded=None))
    for _ in range(ROUNDS):
        model.encoded_blend = shifted(model.encoded_blend, "balanced", model)


def fit_blends(model: Model, data: Path, trainer: Trainer) -> None:
    _fit_weights(model, _weighed_alike(_sets(data, model.plan.language)), trainer)
    if model.plan.language == "zh":  # no set holds everyday English, so its biases stay the regression's
        _fit_biases(model, labelled.harmless(data), trainer)
