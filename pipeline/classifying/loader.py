"""Each language's model: choosing its checkpoint, loading it, and taking up a replaced one."""

from pathlib import Path

import numpy as np
import structlog

from lexicons.watched import Watched
from pipeline.classifying.checkpoint import FILES, MANIFEST, SHIPPED, Checkpoint
from pipeline.classifying.classifier import Classifier
from pipeline.classifying.onnx_model.loading import load_onnx_model
from pipeline.classifying.passages import Passage
from pipeline.errors import DecloakError
from pipeline.runtime.devices import CPU, pick_device
from pipeline.settings import PipelineSettings

log = structlog.get_logger()

PROBE = Passage("hello, 你好")


def checkpoints_in(folder: Path) -> list[Checkpoint]:
    """The folder itself, or what it holds under the languages' names, as `adapt` writes two."""
    inner = [folder / language for language in SHIPPED if (folder / language).is_dir()]
    return [Checkpoint(each) for each in ([folder] if (folder / MANIFEST).exists() or not inner else inner)]


def checkpoints_for(settings: PipelineSettings) -> dict[str, Checkpoint]:
    """Each language's checkpoint: one that the user names, one in a folder of theirs, or the shipped one."""
    named: dict[str, Checkpoint] = {}
    held: dict[str, Checkpoint] = {}
    for folder in settings.model:
        for checkpoint in checkpoints_in(folder):
            given, language = (
                named if checkpoint.folder == folder else held,
                checkpoint.manifest.plan.language,
            )
            if (other := given.setdefault(language, checkpoint)) is not checkpoint:
                raise DecloakError(
                    f"{other.folder} and {checkpoint.folder} are both for {language}; give one."
                )
    return {each: named.get(each) or held.get(each) or Checkpoint(folder) for each, folder in SHIPPED.items()}


def check_model(model: Classifier) -> None:
    """Raise if any member is broken, including those that a sure comment never reaches."""
    outputs = [*model.compact_opinions([PROBE]).members, np.array(model.assess([PROBE])[0].scores)]
    for network in model.networks.values():
        outputs += network.predict([network.embedding.row(PROBE)])
    if any(np.isnan(each).any() for each in outputs):
        raise DecloakError(f"The model {model.version} gives scores that are not numbers: train it again.")


def served_model(checkpoint: Checkpoint, device: str, compact_only: bool, threads: int | None) -> Classifier:
    """In torch only on a GPU, or where the checkpoint holds whole layers of its encoder."""
    encoder = checkpoint.plan(compact_only).encoder
    if device == CPU and not (encoder and encoder.trained_layers):
        return load_onnx_model(checkpoint, compact_only, threads)
    return checkpoint.load(pick_device(device, threads), compact_only=compact_only, threads=threads)


class ModelLoader:
    """`latest` is replaced whole, so one thread may call `refresh` while another classifies."""

    def __init__(self, settings: PipelineSettings, device: str) -> None:
        self.latest: dict[str, Classifier] = {}
        self._settings = settings
        self._device = device
        self._languages: dict[Path, set[str]] = {}  # those that each folder held when last loaded
        files = [
            folder / inner / name for folder in settings.model for inner in ("", *SHIPPED) for name in FILES
        ]
        self._watched = Watched(files, self._load)
        self.latest = self._watched.current()

    def refresh(self) -> None:
        """Load and check a replaced checkpoint. If it is broken, that is logged and `latest` stays."""
        before, self.latest = self.latest, self._watched.current()
        for language, model in self.latest.items():
            if model is not before[language]:
                log.info("model replaced", language=language, old=before[language].version, new=model.version)

    def _load(self) -> dict[str, Classifier]:
        languages: dict[Path, set[str]] = {
            folder: {each.manifest.plan.language for each in checkpoints_in(folder)}
            for folder in self._settings.model
        }
        for folder, before in self._languages.items():
            if before.isdisjoint(now := languages[folder]):
                raise DecloakError(f"{folder} held the model for {min(before)}, and now one for {min(now)}.")
        models = {language: self._model(each) for language, each in checkpoints_for(self._settings).items()}
        self._languages = languages
        return models

    def _model(self, checkpoint: Checkpoint) -> Classifier:
        in_use = self.latest.get(checkpoint.manifest.plan.language)
        if in_use and in_use.version == checkpoint.manifest.version:
            return in_use
        compact_only = not self._settings.traits.uses_encoders
        model = served_model(checkpoint, self._device, compact_only, self._settings.threads)
        if in_use:  # the first is checked by those who need its encoder at once
            check_model(model)
        return model
