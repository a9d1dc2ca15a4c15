"""The filter stage: candidates in, the restored text and its spans out."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.filtering import as_read
from pipeline.filtering.cascade import CascadeJudge
from pipeline.filtering.judge import CandidateScores, Judge, Selection
from pipeline.filtering.models import load_scorer, model_names
from pipeline.filtering.paper import Ablation, PaperJudge
from pipeline.filtering.scorer import Swap
from pipeline.filtering.spans import restore, spans_of
from pipeline.records import MAX_CHARACTERS, Matched, Span, Unveiled, now_ms
from pipeline.repeats import RepeatCache
from pipeline.settings import PipelineSettings
from pipeline.text.language import language_of
from pipeline.text.reading import read
from pipeline.versions import DECLOAK_VERSION, by_language


class _Restored(NamedTuple):
    unveiled: str
    spans: tuple[Span, ...]
    language: str
    cut_short: bool


class FilterStage:
    def __init__(self, settings: PipelineSettings, ablation: Ablation | None = None) -> None:
        names = model_names(settings.lm) if settings.traits.uses_encoders else {}
        self._scorers = {language: load_scorer(language, name, settings) for language, name in names.items()}
        self.judge: Judge = (
            PaperJudge(self._scorers["zh"], ablation)
            if settings.traits.follows_paper
            else CascadeJudge(self._scorers, settings.min_confidence)
        )
        self._profile = settings.profile
        self._lm_versions = by_language(
            "lm", {each: scorer.version for each, scorer in self._scorers.items()}
        )
        self._repeats: RepeatCache[_Restored] = RepeatCache(settings.cache_size)

    def __call__(self, records: Sequence[Matched]) -> list[Unveiled]:
        restored = self._repeats.answer(
            records, key=lambda record: (record.comment.text, record.candidates), compute=self._read
        )
        return [self._publish(record, found) for record, found in zip(records, restored, strict=True)]

    def explain(self, record: Matched) -> tuple[Unveiled, CandidateScores]:
        selection, scores = as_read.explain(self.judge, record.comment.text, record.candidates)
        return self._publish(record, _restored(record, selection)), scores

    @property
    def tokens_read(self) -> int:
        return sum(scorer.tokens_read for scorer in self._scorers.values())

    def check(self) -> None:
        """Raise if a language model is broken. An easy comment would not show it: the gate settles those."""
        for scorer in self._scorers.values():
            scorer.quick_prob_diff([Swap("今天天", "汽", "气", "很好")])

    def _read(self, records: list[Matched]) -> list[_Restored]:
        selections = as_read.select(self.judge, [(each.comment.text, each.candidates) for each in records])
        return [_restored(record, selection) for record, selection in zip(records, selections, strict=True)]

    def _publish(self, record: Matched, found: _Restored) -> Unveiled:
        comment = record.comment
        return Unveiled(
            id=comment.id,
            text=comment.text,
            unveiled=found.unveiled,
            spans=found.spans,
            language=found.language,
            unassessed=record.unassessed or ("budget" if found.cut_short else None),
            versions={
                "decloak": DECLOAK_VERSION,
                "profile": self._profile,
                "lexicon": record.lexicon,
                "filter": self.judge.version,
                **self._lm_versions,
            },
            source=comment.source,
            processed_at=now_ms(),
            meta=comment.meta,
        )


def _restored(record: Matched, selection: Selection) -> _Restored:
    text = record.comment.text
    spans = spans_of(text, selection.restored, record.candidates) if record.candidates else ()
    unveiled = restore(text, spans)
    return _Restored(unveiled, spans, language_of(read(unveiled[:MAX_CHARACTERS]).text), selection.cut_short)
