"""Choosing and loading the filter's language models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.errors import DecloakError
from pipeline.settings import PipelineSettings

if TYPE_CHECKING:
    from pipeline.filtering.scorer import Scorer

DEFAULT_MODEL = "google-bert/bert-base-chinese"
LANGUAGES = ("zh", "en")


def model_names(choices: Sequence[str]) -> dict[str, str]:
    """The model for each language, from `--lm [LANGUAGE=]NAME_OR_DIR`. A bare name is for Chinese."""
    names = {"zh": DEFAULT_MODEL}
    for choice in choices:
        language, _, name = choice.partition("=")
        if not (name and language.isalpha()):
            language, name = "zh", choice
        if language not in LANGUAGES:
            raise DecloakError(f"--lm {choice}: the language must be one of {', '.join(LANGUAGES)}.")
        names[language] = name
    return names


def load_scorer(language: str, name: str, settings: PipelineSettings) -> "Scorer":
    from pipeline.filtering.masked import MaskedScorer
    from pipeline.runtime import load_encoder
    from pipeline.runtime.devices import pick_device
    from pipeline.runtime.traits import traits_of

    if not traits_of(name).is_masked:
        from pipeline.filtering.causal import CausalScorer

        return CausalScorer(name, pick_device(settings.device, settings.threads))
    if language != "zh":
        raise DecloakError(f"--lm {language}={name}: masked models score only Chinese. Name a causal model.")
    exact = settings.traits.follows_paper
    return MaskedScorer(load_encoder(name, device=settings.device, threads=settings.threads, exact=exact))
