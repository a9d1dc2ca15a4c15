"""The filter stage: candidates in, the restored text and its spans out."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.filtering.cascade import CascadeJudge
from pipeline.filtering.models import load_scorer, model_names
from pipeline.filtering.paper import Ablation, PaperJudge
from pipeline.filtering.ruling import Judge, Ruling
from pipeline.filtering.scorer import Swap
from pipeline.filtering.spans import restore, spans_of
from pipeline.language import language_of
from pipeline.records import MAX_CHARACTERS, Matched, Span, Unveiled, now_ms
from pipeline.repeats import RepeatCache
from pipeline.settings import PipelineSettings
from pipeline.versions import DECLOAK_VERSION


class Reading(NamedTuple):
    unveiled: str
    spans: tuple[Span, ...]
    language: str
    cut_short: bool


class FilterStage:
    def __init__(self, settings: PipelineSettings, ablation: Ablation | None = None) -> None:
        names = {} if settings.profile == "fast" else model_names(settings.lm)
        self._scorers = {language: load_scorer(language, name, settings) for language, name in names.items()}
        self.judge: Judge = (
            PaperJudge(self._scorers["zh"], ablation)
            if settings.profile == "paper"
            else CascadeJudge(self._scorers, settings.min_confidence)
        )
        self._profile = settings.profile
        self._repeats: RepeatCache[Reading] = RepeatCache(settings.cache_size)

    def __call__(self, records: Sequence[Matched]) -> list[Unveiled]:
        readings = self._repeats.answer(
            records, key=lambda record: (record.comment.text, record.candidates), compute=self._read
        )
        return [self._publish(record, reading) for record, reading in zip(records, readings, strict=True)]

    @property
    def tokens_read(self) -> int:
        return sum(scorer.tokens_read for scorer in self._scorers.values())

    def check(self) -> None:
        """Raise if a language model is broken. An easy comment would not show it: the gate settles those."""
        for scorer in self._scorers.values():
            scorer.glance([Swap("今天天", "汽", "气", "很好")])

    def _read(self, records: list[Matched]) -> list[Reading]:
        rulings = self.judge.rule([(record.comment.text, record.candidates) for record in records])
        return [_reading(record, ruling) for record, ruling in zip(records, rulings, strict=True)]

    def _publish(self, record: Matched, reading: Reading) -> Unveiled:
        comment = record.comment
        return Unveiled(
            id=comment.id,
            text=comment.text,
            unveiled=reading.unveiled,
            spans=reading.spans,
            language=reading.language,
            unassessed=record.unassessed or ("budget" if reading.cut_short else None),
            versions={
                "decloak": DECLOAK_VERSION,
                "profile": self._profile,
                "lexicon": record.lexicon,
                "filter": self.judge.version,
            },
            source=comment.source,
            processed_at=now_ms(),
            meta=comment.meta,
        )


def _reading(record: Matched, ruling: Ruling) -> Reading:
    text = record.comment.text
    spans = spans_of(text, ruling.restored, record.candidates)
    unveiled = restore(text, spans)
    return Reading(unveiled, spans, language_of(unveiled[:MAX_CHARACTERS]), ruling.cut_short)
