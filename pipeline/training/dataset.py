"""Examples as the networks learn from them: unveiled like any comment, with their answers as arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.classifying.examples import TARGETS, Example
from pipeline.classifying.passages import Passage, passage_of
from pipeline.records import HARMS, Comment, Unveiled
from pipeline.training.losses import NO_DOMAIN
from pipeline.training.progress import tracked
from pipeline.versions import fingerprint

Unveil = Callable[[Sequence[Comment]], Sequence[Unveiled]]
BATCH = 512
EVERY_EPOCH = -1


def unveiled_batches(examples: Sequence[Example], unveil: Unveil) -> Iterator[Sequence[Unveiled]]:
    for start in tracked(range(0, len(examples), BATCH), "Unveiling"):
        yield unveil([Comment("", example.text) for example in examples[start : start + BATCH]])


def passages_of(examples: Sequence[Example], unveil: Unveil) -> list[Passage]:
    return [
        passage_of(each.text, each.spans) for batch in unveiled_batches(examples, unveil) for each in batch
    ]


def _draw(*key: object) -> float:
    """Uniform in [0, 1), and the same for the same key whatever else the data holds."""
    return int(fingerprint(*key), 16) / 16**8


def split(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """Those to learn from and those held out. Equal texts and their copies stay on one side."""
    sides: tuple[list[Example], list[Example]] = [], []
    for example in examples:
        sides[_draw(seed, example.copy_of or example.text) < share].append(example)
    return sides


def _harms(example: Example) -> list[float]:
    """Harms are asked only of what is toxic."""
    if example.harms is None or not example.votes or example.label == "normal":
        return [np.nan] * len(HARMS)
    return [harm in example.harms for harm in HARMS]


@dataclass(frozen=True)
class Dataset:
    passages: list[Passage]
    shares: np.ndarray
    domains: np.ndarray
    weights: np.ndarray
    compact_only: np.ndarray
    harms: np.ndarray  # NaN where they teach nothing
    epochs: np.ndarray  # the only one in which a row is seen, or EVERY_EPOCH

    @classmethod
    def of(
        cls, examples: Sequence[Example], passages: Sequence[Passage], domains: Sequence[str]
    ) -> "Dataset":
        numbers: dict[str | None, int] = {domain: number for number, domain in enumerate(domains)}
        return cls(
            list(passages),
            np.array([example.shares for example in examples], np.float32).reshape(-1, len(TARGETS)),
            np.array([numbers.get(example.domain, NO_DOMAIN) for example in examples], np.int64),
            np.array([example.weight for example in examples], np.float32),
            np.array([example.compact_only for example in examples], bool),
            np.array([_harms(example) for example in examples], np.float32).reshape(-1, len(HARMS)),
            np.array([EVERY_EPOCH if each.epoch is None else each.epoch for each in examples], np.int64),
        )

    def __len__(self) -> int:
        return len(self.passages)

    @property
    def distinct_epochs(self) -> int:
        return int(self.epochs.max(initial=0)) + 1

    @property
    def mean_weights(self) -> np.ndarray:
        """Each row's weight in an average epoch, for a fit that sees all rows at once."""
        return np.where(self.epochs == EVERY_EPOCH, self.weights, self.weights / self.distinct_epochs)

    def rows_in(self, epoch: int) -> np.ndarray:
        return np.flatnonzero(np.isin(self.epochs, [EVERY_EPOCH, epoch % self.distinct_epochs]))

    def for_encoder(self, characters: int | None) -> "Dataset":
        """About so many characters. Short and heavy rows teach the most for their cost, and are favoured."""
        rows = np.flatnonzero(~self.compact_only)
        if characters:
            lengths = np.array([len(passage.text) for passage in self.passages])
            draws = np.array([_draw(passage.text) for passage in self.passages])
            order = rows[np.argsort((draws * lengths / self.weights)[rows], kind="stable")]
            rows = np.sort(order[: 1 + np.searchsorted(lengths[order].cumsum(), characters)])
        arrays = self.shares, self.domains, self.weights, self.compact_only, self.harms, self.epochs
        return Dataset([self.passages[row] for row in rows], *(array[rows] for array in arrays))

    @property
    def version(self) -> str:
        return fingerprint(
            self.passages,
            *(each.tobytes() for each in (self.shares, self.domains, self.weights, self.harms, self.epochs)),
        )
