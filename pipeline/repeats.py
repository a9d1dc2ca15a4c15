"""A bounded memory of answers, because floods are made of repeated comments."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from cachetools import LRUCache

Item = TypeVar("Item")
Answer = TypeVar("Answer")

CHARACTERS_A_SLOT = 100


class RepeatCache(Generic[Answer]):
    """Answers by text and versions. A long text takes several slots, so memory is bounded too."""

    def __init__(self, slots: int) -> None:
        self._known: LRUCache[Hashable, tuple[Answer, int]] = LRUCache(slots, getsizeof=lambda kept: kept[1])

    def answer(
        self,
        items: Sequence[Item],
        key: Callable[[Item], tuple[str, Hashable]],
        compute: Callable[[list[Item]], Sequence[Answer]],
    ) -> list[Answer]:
        """One answer an item, computing only the new ones. `key` gives an item's text and versions."""
        keys = [key(item) for item in items]
        answers = {known: self._known[known][0] for known in keys if known in self._known}
        new = {unknown: item for unknown, item in zip(keys, items, strict=True) if unknown not in answers}
        for unknown, answer in zip(new, compute(list(new.values())) if new else (), strict=True):
            answers[unknown] = answer
            slots = 1 + len(unknown[0]) // CHARACTERS_A_SLOT
            if slots <= self._known.maxsize:
                self._known[unknown] = (answer, slots)
        return [answers[each] for each in keys]
