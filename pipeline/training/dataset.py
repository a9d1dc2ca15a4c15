"""Examples as the networks learn from them: unveiled like any comment, with their answers as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.classifying.examples import TARGETS, Example
from pipeline.classifying.passages import Passage, passage_of
from pipeline.records import Comment, Unveiled
from pipeline.training.losses import NO_DOMAIN
from pipeline.training.progress import tracked
from pipeline.versions import fingerprint

Unveil = Callable[[Sequence[Comment]], Sequence[Unveiled]]
BATCH = 512


def passages_of(examples: Sequence[Example], unveil: Unveil) -> list[Passage]:
    passages = []
    for start in tracked(range(0, len(examples), BATCH), "Unveiling"):
        records = unveil([Comment("", example.text) for example in examples[start : start + BATCH]])
        passages += [passage_of(record.text, record.spans) for record in records]
    return passages


def _draw(*key: object) -> float:
    """Uniform in [0, 1), and the same for the same key whatever else the data holds."""
    return int(fingerprint(*key), 16) / 16**8


def split(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """Those to learn from and those held out. Equal texts and their copies stay on one side."""
    sides: tuple[list[Example], list[Example]] = [], []
    for example in examples:
        sides[_draw(seed, example.copy_of or example.text) < share].append(example)
    return sides


@dataclass(frozen=True)
class Dataset:
    passages: list[Passage]
    shares: np.ndarray
    domains: np.ndarray
    weights: np.ndarray
    compact_only: np.ndarray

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
        )

    def __len__(self) -> int:
        return len(self.passages)

    def for_encoder(self, characters: int | None) -> "Dataset":
        """About so many characters. Short and heavy rows teach the most for their cost, and are favoured."""
        rows = np.flatnonzero(~self.compact_only)
        if characters:
            lengths = np.array([len(passage.text) for passage in self.passages])
            draws = np.array([_draw(passage.text) for passage in self.passages])
            order = rows[np.argsort((draws * lengths / self.weights)[rows], kind="stable")]
            rows = np.sort(order[: 1 + np.searchsorted(lengths[order].cumsum(), characters)])
        arrays = self.shares, self.domains, self.weights, self.compact_only
        return Dataset([self.passages[row] for row in rows], *(array[rows] for array in arrays))

    @property
    def version(self) -> str:
        return fingerprint(
            self.passages, self.shares.tobytes(), self.domains.tobytes(), self.weights.tobytes()
        )
