"""Judging candidates in the text as it is read, and answering in the offsets of the text as written."""

from collections.abc import Sequence

from pipeline.filtering.judge import CandidateScore, CandidateScores, Judge, Rewrite, Selection
from pipeline.filtering.spans import with_open_words
from pipeline.records import Candidate
from pipeline.text.reading import Reading, read


def _as_read(reading: Reading, candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    return candidates if reading.is_as_written else list(filter(None, map(reading.as_read, candidates)))


def _as_written(reading: Reading, selection: Selection, candidates: Sequence[Candidate]) -> Selection:
    """A word that is open once read, as mo<i>r</i>on is, needs no judge."""
    if reading.is_as_written:
        return selection
    words = with_open_words(selection.restored, candidates)
    moved = ((reading.as_written(candidate), confidence) for candidate, confidence in words)
    restored: list[Rewrite] = []
    for rewrite in sorted(Rewrite(each, confidence) for each, confidence in moved if each and each.tricks):
        if not restored or restored[-1].candidate.end <= rewrite.candidate.start:  # interleaved words overlap
            restored.append(rewrite)
    return Selection(restored, selection.cut_short)


def select(judge: Judge, comments: Sequence[tuple[str, Sequence[Candidate]]]) -> list[Selection]:
    readings = [read(text if candidates else "") for text, candidates in comments]
    candidates = [_as_read(reading, found) for reading, (_, found) in zip(readings, comments, strict=True)]
    selections = judge.select([(each.text, found) for each, found in zip(readings, candidates, strict=True)])
    return list(map(_as_written, readings, selections, candidates))


def explain(judge: Judge, text: str, candidates: Sequence[Candidate]) -> tuple[Selection, CandidateScores]:
    reading = read(text)
    written = {moved: each for each in candidates if (moved := reading.as_read(each))}
    selection, scores = judge.explain(reading.text, list(written))
    opened = {
        each: CandidateScore(1.0, {}) for moved, each in written.items() if each.tricks and not moved.tricks
    }
    weighed = {written[each]: score for each, score in scores.items()}
    return _as_written(reading, selection, list(written)), opened | weighed
