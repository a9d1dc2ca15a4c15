"""Why a comment got its verdict: every candidate, the evidence on it, and the classifier's attention."""

from dataclasses import dataclass

from pipeline.filtering.judge import CandidateScore
from pipeline.records import Candidate, Comment, Record, Span, Verdict
from pipeline.stages import Stages


@dataclass(frozen=True, slots=True)
class Considered:
    start: int
    end: int
    surface: str
    word: str
    cloak: str
    confidence: float
    kept: bool
    reason: str
    evidence: dict[str, float]


@dataclass(frozen=True, slots=True)
class Attention:
    start: int
    end: int
    weight: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation(Record):
    verdict: Verdict
    candidates: tuple[Considered, ...]
    attention: tuple[Attention, ...]


def explain(stages: Stages, text: str) -> Explanation:
    (matched,) = stages.match([Comment("1", text)])
    unveiled, scores = stages.filter.explain(matched)
    (verdict,) = stages.classify([unveiled])
    span_at = {at: span for span in verdict.spans for at in range(span.start, span.end)}
    needed = 0.5 if stages.settings.traits.follows_paper else stages.settings.min_confidence
    attention = stages.classify.attention(text, verdict.spans) if verdict.label else []
    return Explanation(
        verdict=verdict,
        candidates=tuple(
            _considered(each, text, scores.get(each), span_at, needed) for each in matched.candidates
        ),
        attention=tuple(Attention(*each) for each in attention),
    )


def _considered(
    candidate: Candidate, text: str, score: CandidateScore | None, span_at: dict[int, Span], needed: float
) -> Considered:
    start, end, word = candidate[:3]
    confidence, evidence = score or CandidateScore(0.0 if candidate.tricks else 1.0, {})
    there = next((span_at[at] for at in range(start, end) if at in span_at), None)
    kept = there is not None and (there.start, there.end, there.word) == (start, end, word)
    if kept:
        reason = "likely enough to be a disguise" if candidate.tricks else "written openly"
    elif there and (confidence >= needed or not score):
        reason = f"overlaps {there.word}, which was kept"
    elif score:
        reason = f"likelier as written: a rewrite needs a confidence of {needed:g}"
    else:
        reason = "not weighed: it lies inside a listed word, or the work limit was reached"
    rounded = {name: round(value, 3) for name, value in evidence.items()}
    return Considered(
        start, end, text[start:end], word, candidate.cloak, round(confidence, 3), kept, reason, rounded
    )
