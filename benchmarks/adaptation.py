"""What `decloak adapt` gains from unlabelled traffic, from labels, from corrections and from --suggest."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.classification import toxic_f1
from benchmarks.results import publish
from pipeline.classifying.checkpoint import SHIPPED, Checkpoint
from pipeline.classifying.examples import Example
from pipeline.classifying.model import Model
from pipeline.classifying.options import ADAPTING
from pipeline.records import Comment, Verdict
from pipeline.runtime.devices import pick_device
from pipeline.settings import PipelineSettings, Profile
from pipeline.stages import Stages
from pipeline.training.checked_adaptation import adapt_and_check, moderated, teachable
from pipeline.training.suggestions import most_worth_labelling
from pipeline.training.trainer import Trainer
from recipes import labelled

TRAFFIC = 5_000
LABELS = 1_000
OVERTURNED = 288
SUGGESTED = 200
DRAWS = 3
FORUM_IN_POOL = 1_000
HEADER = [
    "everyday flagged",
    "ChineseHarm caught",
    "ToxiCN caught",
    "ToxiCN macro-F1",
    "at the shipped rate: ChineseHarm",
    "ToxiCN",
    "written",
]


def unlabelled(examples: Sequence[Example]) -> list[Example]:
    return [Example(each.text) for each in examples]


def toxicity(verdicts: Sequence[Verdict]) -> np.ndarray:
    return np.array([1 - each.scores["normal"] if each.scores else 0 for each in verdicts])


def flagged(verdicts: Sequence[Verdict]) -> np.ndarray:
    return np.array([each.label in ("offensive", "hate") for each in verdicts])


def remember_states(embedding: Any, states: dict[bytes, Any]) -> None:
    """Adapting leaves the encoder frozen, so a passage is encoded once for all runs."""
    encode = embedding.encode

    def remembered(rows: Sequence[np.ndarray]) -> tuple[Any, ...]:
        if new := {ids.tobytes(): ids for ids in rows if ids.tobytes() not in states}:
            states.update(zip(new, encode(list(new.values())), strict=True))
        return tuple(states[ids.tobytes()] for ids in rows)

    embedding.encode = remembered


@dataclass
class Site:
    """Half of the everyday comments are its traffic, and the other half measure false flags."""

    data: Path
    profile: Profile

    def __post_init__(self) -> None:
        everyday = labelled.harmless(self.data)
        random.Random(0).shuffle(everyday)
        self.traffic = everyday[:TRAFFIC]
        self.forum = labelled.toxicn(self.data, "train")
        random.Random(0).shuffle(self.forum)
        self._toxicn = labelled.toxicn(self.data, "test")
        self._states: dict[bytes, Any] = {}
        self._stages = Stages(PipelineSettings(profile=self.profile, cache_size=0))
        self._unveil = Stages(PipelineSettings(profile="fast")).unveil
        self._tests = [
            self._stages.unveil([Comment("", each.text) for each in rows])
            for rows in (everyday[TRAFFIC:], labelled.chineseharm(self.data), self._toxicn)
        ]
        self._serve_shipped()
        verdicts = [self._stages.classify(rows) for rows in self._tests]
        self._rate = flagged(verdicts[0]).mean()
        self.before = [*self._figures(*verdicts), ""]

    def _serve_shipped(self) -> Model:
        compact_only = not self._stages.settings.traits.uses_encoders
        model = Checkpoint(SHIPPED["zh"]).load(pick_device(), compact_only=compact_only)
        if model.encoded:
            remember_states(model.encoded.embedding, self._states)
        self._stages.classify.models["zh"] = model
        return model

    def as_shipped(self, examples: Sequence[Example]) -> list[Verdict]:
        self._serve_shipped()
        return moderated(examples, self._stages)

    def _figures(self, everyday: list[Verdict], harm: list[Verdict], toxicn: list[Verdict]) -> list[str]:
        abuse = [verdict for verdict, row in zip(toxicn, self._toxicn, strict=True) if row.label != "normal"]
        line = np.quantile(toxicity(everyday), 1 - self._rate)
        return [
            *(f"{flagged(each).mean():.1%}" for each in (everyday, harm, abuse)),
            f"{toxic_f1(self._toxicn, toxicn):.1f}",
            *(f"{(toxicity(each) > line).mean():.1%}" for each in (harm, abuse)),
        ]

    def after(self, examples: Sequence[Example], seed: int = 0) -> list[str]:
        stages, model = self._stages, self._serve_shipped()
        with TemporaryDirectory() as work:
            trainer = Trainer(self._unveil, pick_device(), Path(work))
            schedule = ADAPTING.model_copy(update={"seed": seed})
            findings = adapt_and_check(stages, model, teachable(examples, print)["zh"], trainer, schedule)
        print(*(f"{each}{' (worse)' * each.worse}" for each in findings.figures), sep="\n", flush=True)
        figures = self._figures(*(stages.classify(rows) for rows in self._tests))
        return [*figures, "no" if findings.losses else "yes"]

    def overturned(self) -> list[Example]:
        """Harmless comments that the default policy does not allow."""
        harmless = self.traffic + [each for each in self.forum[:4_000] if each.label == "normal"]
        pairs = zip(harmless, self.as_shipped(harmless), strict=True)
        wrong = [replace(each, domain=None) for each, verdict in pairs if verdict.action != "allow"]
        return wrong[:OVERTURNED]


def gains(site: Site) -> None:
    traffic, labels, overturned = unlabelled(site.traffic), site.forum[:LABELS], site.overturned()
    rows = [
        ["shipped", *site.before],
        [f"{TRAFFIC:,} unlabelled", *site.after(traffic)],
        [f"those and {LABELS:,} ToxiCN labels", *site.after(traffic + labels)],
        ["the labels alone", *site.after(labels)],
        [f"{len(overturned)} overturned flags", *site.after(overturned)],
    ]
    publish("adaptation", [f"`{site.profile}`", *HEADER], rows)


def suggestions(site: Site) -> None:
    """The rest of the pool stays unlabelled."""
    pool = site.traffic + site.forum[:FORUM_IN_POOL]

    def with_labels(chosen: Sequence[int]) -> list[Example]:
        return unlabelled(pool) + [replace(pool[at], domain=None) for at in chosen]

    picked = most_worth_labelling(site.as_shipped(pool), SUGGESTED)
    rows = [["shipped", *site.before], [f"{SUGGESTED} suggested", *site.after(with_labels(picked))]]
    for seed in range(DRAWS):
        drawn = random.Random(seed).sample(range(len(pool)), SUGGESTED)
        rows.append([f"{SUGGESTED} at random, draw {seed + 1}", *site.after(with_labels(drawn))])
    publish("suggestions", [f"`{site.profile}`", *HEADER], rows)


SECTIONS = {"gains": gains, "suggestions": suggestions}


def main(
    data: Annotated[Path, typer.Option()],
    profile: Profile = "balanced",
    only: Annotated[str | None, typer.Option(help=f"One of {', '.join(SECTIONS)}.")] = None,
) -> None:
    sections = [SECTIONS[only]] if only else SECTIONS.values()
    site = Site(data, profile)
    for section in sections:
        section(site)


if __name__ == "__main__":
    typer.run(main)
