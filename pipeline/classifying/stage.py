"""The third stage: Tad labels the unveiled text, and the policy picks an action."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from lexicons.lexicon import NEUTRAL
from lexicons.watched import Watched
from pipeline.classifying.assessment import Assessment, worst
from pipeline.classifying.classifier import Classifier
from pipeline.classifying.examples import GENERAL
from pipeline.classifying.excerpts import WORTH_ENCODING, excerpts_of
from pipeline.classifying.loader import ModelLoader, check_model
from pipeline.classifying.ngrams import GramBatch
from pipeline.classifying.passages import Passage, origins, own_spans, passage_of, quotation_of
from pipeline.classifying.windows import has_unread_words, windows_of
from pipeline.classifying.wording.search import WordingSearch
from pipeline.policy import Policy, load_policy
from pipeline.records import HARMS, LABELS, Span, Unveiled, Verdict, now_ms
from pipeline.repeats import RepeatCache
from pipeline.runtime.devices import CPU, device_name, precision_name
from pipeline.runtime.hub import model_version
from pipeline.settings import PipelineSettings
from pipeline.versions import by_language, fingerprint

_CARRIED = [field.name for field in fields(Unveiled)]
_AROUND_A_NAME = " \t\r\n\u3000.。?？"


class _Findings(NamedTuple):
    own: Assessment | None = None  # of the author's words
    quoted: Assessment | None = None
    has_unread_words: bool = False


def _assessed(
    model: Classifier, windows: list[tuple[int, Passage]], in_one_call: bool
) -> list[tuple[int, Assessment]]:
    """Each numbered window, and then the suspect parts of those that seem harmless.

    `in_one_call` has the encoder read windows and parts together, so also the parts of a window that it
    then finds abusive.
    """
    numbers, passages = zip(*windows, strict=True)
    batch = GramBatch(passages)
    wholes = model.screen(batch)
    if not in_one_call:
        model.settle(wholes)
    harmless = {row for row, whole in enumerate(wholes.assessments) if whole.label == "normal"}
    excerpts = list(excerpts_of(batch, sorted(harmless.union(wholes.unsure)), model.ngrams))
    if not excerpts:
        model.settle(wholes)
        return list(zip(numbers, wholes.assessments, strict=True))
    parts = model.screen(GramBatch([each for _, each, _ in excerpts]), WORTH_ENCODING)
    model.settle(wholes, parts)
    found = list(zip(numbers, wholes.assessments, strict=True))
    for (row, _, discount), part in zip(excerpts, parts.assessments, strict=True):
        if part.label != "normal" and wholes.assessments[row].label == "normal":
            found.append((numbers[row], discount.applied(part)))
    return found


def _is_only_a_groups_name(record: Unveiled) -> bool:
    return bool(record.spans) and all(
        span.category == NEUTRAL
        and span.cloak == "none"
        and span.surface == record.text.strip(_AROUND_A_NAME)
        for span in record.spans
    )


class ClassifyStage:
    def __init__(self, settings: PipelineSettings, follow_edits: bool = True) -> None:
        self._device = device_name(settings.device)
        self.in_one_call = self._device != CPU  # a GPU minds a second call more than a few more tokens
        self._cache_size = settings.cache_size
        self._policy = Watched(
            [settings.policy] if settings.policy and follow_edits else [],
            lambda: load_policy(settings.policy),
        )
        self.wording = WordingSearch(pinyin_only=not settings.traits.uses_encoders)
        self.loader = ModelLoader(settings, self._device)
        self._use(self.loader.latest)

    def _use(self, models: dict[str, Classifier]) -> None:
        self.models = models
        self.version = fingerprint(self.wording.version, *(model.version for model in models.values()))
        harms = (0.0,) * len(HARMS) if any(model.heads.harms for model in models.values()) else None
        self._harmless = Assessment((1.0, 0.0, 0.0), GENERAL, harms)
        encoders = {
            language: model_version(
                encoder.name, precision_name(self._device, "fp32" if encoder.trained_layers else "int8")
            )
            for language, model in models.items()
            if (encoder := model.plan.encoder)
        }
        self._versions = {
            "model": self.version,
            **by_language("checkpoint", {language: model.version for language, model in models.items()}),
            **by_language("encoder", encoders),
        }
        self._repeats: RepeatCache[Assessment | None] = RepeatCache(self._cache_size)

    def __call__(self, records: Sequence[Unveiled]) -> list[Verdict]:
        if (latest := self.loader.latest) is not self.models:  # here, so that a batch has one model
            self._use(latest)
        legible = [record for record in records if record.unassessed != "too_long"]
        own = [passage_of(record.text, record.spans) for record in legible]
        quoted = [quotation_of(record.text, record.spans) for record in legible]
        passages = own + [passage for passage in quoted if passage]
        answers = self._repeats.answer(passages, lambda each: (each.text, each.marks), self.assess)
        of_quotations = iter(answers[len(own) :])
        findings = (
            _Findings(answer, next(of_quotations) if quotation else None, has_unread_words(passage))
            for passage, quotation, answer in zip(own, quoted, answers, strict=False)
        )
        policy = self._policy.current()
        return [
            self._verdict(record, _Findings() if record.unassessed == "too_long" else next(findings), policy)
            for record in records
        ]

    def assess(self, passages: Sequence[Passage]) -> list[Assessment | None]:
        """None for a passage that holds no word in a language that we read."""
        windows = [
            (number, window)
            for number, each in enumerate(passages)
            for window in windows_of(self.wording.read(each).passage)
        ]
        found = defaultdict(list)
        for language, model in self.models.items():
            if own := [(number, window.passage) for number, window in windows if window.language == language]:
                for number, assessment in _assessed(model, own, self.in_one_call):
                    found[number].append(assessment)
        return [worst(found[number]) if number in found else None for number in range(len(passages))]

    def _verdict(self, record: Unveiled, findings: _Findings, policy: Policy) -> Verdict:
        assessment = findings.own
        if not record.unassessed and findings.has_unread_words:
            record = replace(record, unassessed="language")
        if not record.unassessed and (not assessment or _is_only_a_groups_name(record)):
            assessment = self._harmless
        label, domain = (assessment.label, assessment.domain) if assessment else (None, None)
        scores: dict[str, float] | None = (
            dict(zip(LABELS, assessment.scores, strict=True)) if assessment else None
        )
        harms = dict(zip(HARMS, assessment.harms, strict=True)) if assessment and assessment.harms else None
        quotes_abuse = findings.quoted is not None and findings.quoted.label != "normal"
        own = replace(record, spans=own_spans(record.text, record.spans)) if findings.quoted else record
        action, rule = policy.decide(own, label, scores, domain, harms, quotes_abuse)
        carried: dict[str, Any] = {name: getattr(record, name) for name in _CARRIED} | {
            "versions": record.versions | self._versions | {"policy": policy.version},
            "processed_at": now_ms(),
        }
        return Verdict(
            **carried, label=label, scores=scores, domain=domain, action=action, rule=rule, harms=harms
        )

    def check(self) -> None:
        for model in self.models.values():
            check_model(model)

    def attention(self, text: str, spans: Sequence[Span] = ()) -> list[tuple[int, int, float]]:
        """What the classifier attends to in `text`, as (start, end, weight). The weights sum to one."""
        in_text = origins(text, spans)
        passage, starts, ends = self.wording.read(passage_of(text, spans))
        weights: dict[tuple[int, int], float] = defaultdict(float)
        for language, shift, window in windows_of(passage):
            for start, end, weight in self.models[language].attention(window):
                sources = in_text[starts[shift + start] : ends[shift + end - 1]]
                weights[min(sources)[0], max(sources)[1]] += weight
        total = sum(weights.values())
        return [(start, end, weight / total) for (start, end), weight in sorted(weights.items())]
