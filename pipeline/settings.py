"""The settings that decide what the stages do."""

from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, Field

Profile = Literal["paper", "balanced", "fast"]


class ProfileTraits(NamedTuple):
    uses_encoders: bool  # in the filter and the classifier; without them, nothing is downloaded
    follows_paper: bool  # C2TU's cloaks and decision rule, in full precision


PROFILES: dict[Profile, ProfileTraits] = {
    "paper": ProfileTraits(uses_encoders=True, follows_paper=True),
    "balanced": ProfileTraits(uses_encoders=True, follows_paper=False),
    "fast": ProfileTraits(uses_encoders=False, follows_paper=False),
}


class PipelineSettings(BaseModel):
    profile: Profile = Field(default="balanced", description="How much model time a comment gets.")
    lexicon: list[str] = Field(
        default=["bundled"],
        description="Word list; repeatable. Replaces the bundled lists unless one is 'bundled'.",
    )
    model: list[Path] = Field(
        default=[], description="Tad checkpoint folder, used for its language; repeatable."
    )
    lm: list[str] = Field(default=[], description="The filter's language model, as [LANGUAGE=]NAME_OR_DIR.")
    policy: Path | None = Field(default=None, description="TOML file that turns scores into actions.")
    device: str = Field(default="auto", description="auto, cpu, cuda or cuda:N.")
    threads: int | None = Field(
        default=None,
        ge=1,
        description="CPU threads for the models. If unset, all cores; or one, to run or serve in fast.",
    )
    min_confidence: float = Field(
        default=0.5,
        gt=0,
        lt=1,
        description="Confidence that a rewrite needs. Higher means fewer false rewrites.",
    )
    cache_size: int = Field(
        default=20_000, ge=0, description="Repeated comments remembered a stage; 0 for none."
    )

    @property
    def traits(self) -> ProfileTraits:
        return PROFILES[self.profile]

    def for_small_batches(self) -> Self:
        """The compact networks finish a small batch sooner than a second thread wakes up."""
        return self if self.traits.uses_encoders else self.model_copy(update={"threads": self.threads or 1})
