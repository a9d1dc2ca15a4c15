"""The three stages behind one object. Files, Kafka, replay and HTTP all call it."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from pipeline.records import Comment, Unveiled, Verdict
from pipeline.settings import PipelineSettings

if TYPE_CHECKING:
    from pipeline.classifying.stage import ClassifyStage
    from pipeline.filtering.stage import FilterStage
    from pipeline.matching.stage import MatchStage


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Loading makes a million objects and next to no garbage, so looking for it only slows the start."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this pair ages the new objects at once, which spares them two passes
            gc.freeze()
            gc.unfreeze()
        if was_collecting:
            gc.enable()


class Stages:
    """Each stage is imported and loaded on first use, and takes one batch at a time.

    With `follow_edits`, an edit to a lexicon or the policy applies from the next batch.
    """

    def __init__(self, settings: PipelineSettings, follow_edits: bool = True) -> None:
        self.settings = settings
        self._follow_edits = follow_edits

    @cached_property
    @_without_collecting()
    def match(self) -> "MatchStage":
        from pipeline.matching.stage import MatchStage

        return MatchStage(self.settings, self._follow_edits)

    @cached_property
    @_without_collecting()
    def filter(self) -> "FilterStage":
        from pipeline.filtering.stage import FilterStage

        return FilterStage(self.settings)

    @cached_property
    @_without_collecting()
    def classify(self) -> "ClassifyStage":
        from pipeline.classifying.stage import ClassifyStage

        return ClassifyStage(self.settings, self._follow_edits)

    def refresh_models(self) -> None:
        """Load a replaced checkpoint for the batches to come. Another thread may be running one."""
        if "classify" in vars(self):
            self.classify.loader.refresh()

    def unveil(self, comments: Sequence[Comment]) -> list[Unveiled]:
        return self.filter(self.match(comments))

    def moderate(self, comments: Sequence[Comment]) -> list[Verdict]:
        return self.classify(self.unveil(comments))
