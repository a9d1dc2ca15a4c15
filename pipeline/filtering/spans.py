"""The contract's spans, and the text that they restore."""

from collections.abc import Iterable, Sequence

from pipeline.filtering.judge import Rewrite
from pipeline.records import OPEN, Candidate, Span


def with_open_words(restored: Sequence[Rewrite], candidates: Iterable[Candidate]) -> list[Rewrite]:
    """The restored words, and the open ones that fit between them, longest and worst first."""
    rewrites = list(restored)
    taken = {at for each, _ in restored for at in range(each.start, each.end)}
    opens = (each for each in candidates if not each.tricks)
    for each in sorted(opens, key=lambda each: (each.start - each.end, -each.severity)):
        if taken.isdisjoint(range(each.start, each.end)):
            taken.update(range(each.start, each.end))
            rewrites.append(Rewrite(each, 1.0))
    return sorted(rewrites)


def spans_of(text: str, restored: Sequence[Rewrite], candidates: Iterable[Candidate]) -> tuple[Span, ...]:
    return tuple(
        Span(
            start=each.start,
            end=each.end,
            surface=text[each.start : each.end],
            word=each.word,
            cloak=each.cloak,
            category=each.category,
            severity=each.severity,
            confidence=round(confidence, 3),
        )
        for each, confidence in with_open_words(restored, candidates)
    )


def restore(text: str, spans: Iterable[Span]) -> str:
    parts, at = [], 0
    for span in spans:
        if span.cloak != OPEN:
            parts += [text[at : span.start], span.word]
            at = span.end
    return "".join(parts) + text[at:]
