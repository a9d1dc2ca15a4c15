"""Adapting each language's model, and scoring it before and after as the pipeline would serve it."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pipeline.classifying.examples import Example, tally
from pipeline.classifying.model import Model
from pipeline.classifying.options import DEFAULT_ENCODERS, Schedule
from pipeline.errors import DecloakError
from pipeline.records import Verdict
from pipeline.stages import Stages
from pipeline.text.language import language_of
from pipeline.training import before_after
from pipeline.training.adaptation import HELD_OUT, Adaptation, is_enough
from pipeline.training.before_after import Figure, Flags
from pipeline.training.dataset import split, unveiled_batches
from pipeline.training.fixed_set import fixed_set, is_in_fixed_set
from pipeline.training.trainer import Trainer

ENOUGH_TO_HOLD_OUT = 10  # labelled comments
MOST_TRAFFIC = 20_000
MOST_SHOWN = 500  # rows that were learned from, scored only for the report


def drawn(examples: Sequence[Example], most: int, seed: int) -> list[Example]:
    return list(examples) if len(examples) <= most else random.Random(seed).sample(examples, most)


def with_less_traffic(examples: Sequence[Example], seed: int) -> list[Example]:
    """Every labelled comment, and as many of the others as are worth the time."""
    traffic = [each for each in examples if not each.votes]
    return [each for each in examples if each.votes] + drawn(traffic, MOST_TRAFFIC, seed)


def unseen_traffic(examples: Sequence[Example], seed: int) -> list[Example]:
    """The unlabelled comments that adapting does not learn as harmless, if there are enough."""
    traffic = [each for each in examples if not each.votes]
    return split(traffic, HELD_OUT * is_enough(traffic), seed)[1]


def moderated(examples: Sequence[Example], stages: Stages) -> list[Verdict]:
    return [
        verdict for batch in unveiled_batches(examples, stages.unveil) for verdict in stages.classify(batch)
    ]


def by_language(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """The commonest first."""
    found = defaultdict(list)
    for example in examples:
        found[language_of(example.text)].append(example)
    return dict(sorted(found.items(), key=lambda each: -len(each[1])))


def teachable(examples: Sequence[Example], say: Callable[[str], None]) -> dict[str, list[Example]]:
    """The comments for each model that is to be adapted. `say` hears of those that are left out."""
    kept = [each for each in examples if not is_in_fixed_set(each.text)]
    if len(kept) < len(examples):
        say(f"Left out {len(examples) - len(kept):,} comments of the fixed set, which checks the model.")
    chosen: dict[str, list[Example]] = {}
    for language, own in by_language(kept).items():
        if language not in DEFAULT_ENCODERS:
            say(f"Left out {tally(own)} in neither Chinese nor English.")
        elif chosen and not is_enough(own) and not any(each.votes for each in own):
            say(f"The {language} model stays as it is: too few comments ({len(own):,}), and no label.")
        else:
            chosen[language] = own
    if not chosen:
        raise DecloakError(
            "None of the comments is in Chinese or English." if kept else "No comment is left."
        )
    return chosen


def _flagged(verdicts: Sequence[Verdict]) -> list[bool]:
    return [each.label in ("offensive", "hate") for each in verdicts]


class _Probe:
    """Some comments, and what the model flagged of them when this was made."""

    def __init__(self, examples: Sequence[Example], stages: Stages) -> None:
        self._examples = examples
        self._stages = stages
        self._batches = list(unveiled_batches(examples, stages.unveil))
        self.latest = self._verdicts()
        self._before = _flagged(self.latest)

    def _verdicts(self) -> list[Verdict]:
        return [verdict for batch in self._batches for verdict in self._stages.classify(batch)]

    def flags(self) -> Flags:
        self.latest = self._verdicts()
        return Flags(self._examples, self._before, _flagged(self.latest))


@dataclass(frozen=True)
class Findings:
    model: Model
    figures: list[Figure]
    notes: list[str]
    on_traffic: list[Verdict]  # of the adapted model, before it learned any of them

    @property
    def losses(self) -> list[Figure]:
        return [each for each in self.figures if each.worse]


def adapt_and_check(
    stages: Stages,
    model: Model,
    examples: Sequence[Example],
    trainer: Trainer,
    schedule: Schedule,
    source: Sequence[Example] | None = None,
) -> Findings:
    """Changes `model`, and leaves `stages` serving it. Their cache of repeats must be turned off."""
    language, seed = model.plan.language, schedule.seed
    stages.classify.models[language] = model
    labelled = [each for each in examples if each.votes]
    traffic = [each for each in examples if not each.votes]
    learned, held_out = split(labelled, HELD_OUT * (len(labelled) >= ENOUGH_TO_HOLD_OUT), seed)
    unseen = unseen_traffic(traffic, seed)
    on_fixed, on_held_out, on_learned, on_traffic = (
        _Probe(rows, stages)
        for rows in (fixed_set(language), held_out, drawn(learned, MOST_SHOWN, seed), unseen)
    )
    if source is not None:
        source = [each for each in source if not is_in_fixed_set(each.text)]
    adaptation = Adaptation(model, trainer, schedule, source)
    adaptation.learn([*learned, *traffic])
    figures = before_after.on_held_out(on_held_out.flags())
    figures += before_after.on_traffic(on_traffic.flags())
    adaptation.correct(held_out)  # once they have been scored, so that no label is wasted
    figures += before_after.on_learned(on_learned.flags())
    figures += before_after.on_fixed_set(on_fixed.flags())

    unchecked = [] if held_out else ["Too few labels to hold some out: only the fixed set checks the model."]
    findings = Findings(model, figures, adaptation.notes + unchecked, on_traffic.latest)
    model.history.append(f"Adapted from `{model.version}` on {tally(examples)}.")
    model.history += [f"It failed a check, and was written by force: {each}." for each in findings.losses]
    return findings
