"""The third stage: Tad labels the unveiled text, and the policy picks an action."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from lexicons.watched import Watched
from pipeline.classifying.assessment import Assessment, worst
from pipeline.classifying.checkpoint import SHIPPED, Checkpoint
from pipeline.classifying.examples import GENERAL
from pipeline.classifying.excerpts import excerpts_of
from pipeline.classifying.model import Model
from pipeline.classifying.passages import Passage, origins, own_spans, passage_of, quotation_of
from pipeline.classifying.windows import has_unread_words, windows_of
from pipeline.classifying.wording.search import WordingSearch
from pipeline.errors import DecloakError
from pipeline.policy import Policy, load_policy
from pipeline.records import HARMS, LABELS, Span, Unveiled, Verdict, now_ms
from pipeline.repeats import RepeatCache
from pipeline.runtime.devices import pick_device, precision_name
from pipeline.runtime.hub import model_version
from pipeline.settings import PipelineSettings
from pipeline.versions import by_language, fingerprint

_CARRIED = [field.name for field in fields(Unveiled)]


class _Findings(NamedTuple):
    own: Assessment | None = None  # of the author's words
    quoted: Assessment | None = None
    has_unread_words: bool = False


def checkpoints_for(settings: PipelineSettings) -> dict[str, Checkpoint]:
    """Each language's checkpoint: the user's, or else the shipped one."""
    given: dict[str, Checkpoint] = {}
    for checkpoint in map(Checkpoint, settings.model):
        language = checkpoint.manifest.plan.language
        if (other := given.setdefault(language, checkpoint)) is not checkpoint:
            raise DecloakError(f"{other.folder} and {checkpoint.folder} are both for {language}; give one.")
    return {language: given.get(language) or Checkpoint(folder) for language, folder in SHIPPED.items()}


def _assessed(model: Model, windows: list[tuple[int, Passage]]) -> Iterator[tuple[int, Assessment]]:
    """Each numbered window, and then the suspect parts of those that seem harmless."""
    excerpts = []
    for (number, window), whole in zip(windows, model.assess([each for _, each in windows]), strict=True):
        yield number, whole
        if whole.label == "normal":
            excerpts += [(number, *excerpt) for excerpt in excerpts_of(window, model.ngrams)]
    parts = model.assess([each for _, each, _ in excerpts]) if excerpts else []
    for (number, _, discount), part in zip(excerpts, parts, strict=True):
        if part.label != "normal":
            yield number, discount.applied(part)


class ClassifyStage:
    def __init__(self, settings: PipelineSettings) -> None:
        compact_only = not settings.traits.uses_encoders
        device = pick_device(settings.device, settings.threads)
        self._policy = Watched(
            [settings.policy] if settings.policy else [], lambda: load_policy(settings.policy)
        )
        self.models: dict[str, Model] = {
            language: checkpoint.load(device, compact_only=compact_only, threads=settings.threads)
            for language, checkpoint in checkpoints_for(settings).items()
        }
        self._wording = WordingSearch(pinyin_only=compact_only)
        self.version = fingerprint(self._wording.version, *(model.version for model in self.models.values()))
        harms = (0.0,) * len(HARMS) if any(model.heads.harms for model in self.models.values()) else None
        self._no_words = Assessment((1.0, 0.0, 0.0), GENERAL, harms)
        encoders = {
            language: model_version(
                encoder.name, precision_name(device, "fp32" if encoder.trained_layers else "int8")
            )
            for language, model in self.models.items()
            if (encoder := model.plan.encoder)
        }
        self._versions = {"model": self.version, **by_language("encoder", encoders)}
        self._repeats: RepeatCache[Assessment | None] = RepeatCache(settings.cache_size)

    def __call__(self, records: Sequence[Unveiled]) -> list[Verdict]:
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
            for window in windows_of(self._wording.read(each).passage)
        ]
        found = defaultdict(list)
        for language, model in self.models.items():
            if own := [(number, window.passage) for number, window in windows if window.language == language]:
                for number, assessment in _assessed(model, own):
                    found[number].append(assessment)
        return [worst(found[number]) if number in found else None for number in range(len(passages))]

    def _verdict(self, record: Unveiled, findings: _Findings, policy: Policy) -> Verdict:
        assessment = findings.own
        if not record.unassessed and findings.has_unread_words:
            record = replace(record, unassessed="language")
        if not assessment and not record.unassessed:
            assessment = self._no_words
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
        """Raise if any network is broken, including those that a sure comment never reaches."""
        for model in self.models.values():
            for network in model.networks.values():
                network.predict([network.embedding.row(Passage("hello, 你好"))])

    def attention(self, text: str, spans: Sequence[Span] = ()) -> list[tuple[int, int, float]]:
        """What the classifier attends to in `text`, as (start, end, weight). The weights sum to one."""
        in_text = origins(text, spans)
        passage, in_unveiled = self._wording.read(passage_of(text, spans))
        weights: dict[tuple[int, int], float] = defaultdict(float)
        for language, shift, window in windows_of(passage):
            for start, end, weight in self.models[language].attention(window):
                sources = in_text[in_unveiled[shift + start][0] : in_unveiled[shift + end - 1][1]]
                weights[min(sources)[0], max(sources)[1]] += weight
        total = sum(weights.values())
        return [(start, end, weight / total) for (start, end), weight in sorted(weights.items())]
