"""Each language's model: choosing its checkpoint, loading it, and taking up a replaced one."""

import numpy as np
import structlog

from lexicons.watched import Watched
from pipeline.classifying.checkpoint import FILES, SHIPPED, Checkpoint
from pipeline.classifying.classifier import Classifier
from pipeline.classifying.onnx_model.loading import load_onnx_model
from pipeline.classifying.passages import Passage
from pipeline.errors import DecloakError
from pipeline.runtime.devices import CPU, pick_device
from pipeline.settings import PipelineSettings

log = structlog.get_logger()

PROBE = Passage("hello, 你好")


def checkpoints_for(settings: PipelineSettings) -> dict[str, Checkpoint]:
    """Each language's checkpoint: the user's, or else the shipped one."""
    given: dict[str, Checkpoint] = {}
    for checkpoint in map(Checkpoint, settings.model):
        language = checkpoint.manifest.plan.language
        if (other := given.setdefault(language, checkpoint)) is not checkpoint:
            raise DecloakError(f"{other.folder} and {checkpoint.folder} are both for {language}; give one.")
    return {language: given.get(language) or Checkpoint(folder) for language, folder in SHIPPED.items()}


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
        self._folders = {language: each.folder for language, each in checkpoints_for(settings).items()}
        self._watched = Watched([folder / name for folder in settings.model for name in FILES], self._load)
        self.latest = self._watched.current()

    def refresh(self) -> None:
        """Load and check a replaced checkpoint. If it is broken, that is logged and `latest` stays."""
        before, self.latest = self.latest, self._watched.current()
        for language, model in self.latest.items():
            if model is not before[language]:
                log.info("model replaced", language=language, old=before[language].version, new=model.version)

    def _load(self) -> dict[str, Classifier]:
        return {language: self._model(language) for language in self._folders}

    def _model(self, language: str) -> Classifier:
        checkpoint, in_use = Checkpoint(self._folders[language]), self.latest.get(language)
        if (found := checkpoint.manifest.plan.language) != language:
            raise DecloakError(f"{checkpoint.folder} held the model for {language}, and now one for {found}.")
        if in_use and in_use.version == checkpoint.manifest.version:
            return in_use
        compact_only = not self._settings.traits.uses_encoders
        model = served_model(checkpoint, self._device, compact_only, self._settings.threads)
        if in_use:  # the first is checked by those who need its encoder at once
            check_model(model)
        return model
