"""What can be chosen about a network and its training."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Language = Literal["zh", "en"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Architecture(Strict):
    """The sizes and parts of one Tad network."""

    width: int = Field(default=96, ge=2, le=1024, multiple_of=2)
    dropout: float = Field(default=0.3, ge=0, lt=1)
    marks: bool = True  # the lexicon as an input, beside the paper's loss
    lstm: bool = True
    descriptors: bool = True
    self_attention: bool = True
    ensemble: bool = True


class Schedule(Strict):
    """How one network is fitted."""

    epochs: int = Field(default=3, ge=1)
    min_steps: int = Field(default=150, ge=0)  # small data gets more epochs
    batch_size: int = Field(default=64, ge=1)
    learning_rate: float = Field(default=3e-3, gt=0)
    infusion: float = Field(default=0.2, ge=0)  # λ
    weighting: bool = True
    weighted_loss: bool = False
    upsampling: bool = False
    seed: int = Field(default=0, ge=0, lt=2**31)


class EncoderChoice(Strict):
    name: str
    layers: int | None = Field(default=None, ge=1)  # the lowest so many; all if unset
    trained_layers: int = Field(default=0, ge=0)  # the top so many of those
    emoji_names: bool = False  # it reads 🐷 as "pig face", for a vocabulary that has no emoji


class Tuning(Strict):
    """A last pass that also trains a low-rank update to every layer of the encoder (LoRA)."""

    rank: int = Field(default=32, ge=1)
    characters: int | None = Field(default=None, ge=1)  # caps the text that it learns from
    sounds: bool = False  # also a vector for each syllable, which its homophones share
    schedule: Schedule = Schedule(epochs=1, batch_size=32, learning_rate=2e-3, infusion=0.05)


class Plan(Strict):
    """All that decides a model, apart from its data."""

    language: Language
    encoder: EncoderChoice | None = None
    architecture: Architecture = Architecture()
    schedule: Schedule = Schedule()
    encoder_characters: int | None = Field(
        default=None, ge=1
    )  # caps the text that the encoder's network learns from
    tuning: Tuning | None = None
    held_out: float = Field(default=0.1, ge=0, le=0.5)
    rehearsal: int = Field(default=1500, ge=0)
    unsure: tuple[float, float] = (0.05, 0.95)  # the compact toxicity between which the encoder is asked


ADAPTING = Schedule(epochs=6, min_steps=0, batch_size=32, learning_rate=1e-3, infusion=0.05)
DEFAULT_ENCODERS = {
    "zh": EncoderChoice(name="google-bert/bert-base-chinese", layers=4),
    "en": EncoderChoice(name="sentence-transformers/all-MiniLM-L6-v2", emoji_names=True),
}
