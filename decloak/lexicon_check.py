"""What a word list would do: what is read from it, what it overrides, and where its words fire."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lexicons.everyday import frequency, is_everyday
from lexicons.files import read_file
from lexicons.joining import Change
from lexicons.lexicon import NEUTRAL, Allowed, Entry
from lexicons.loader import BUNDLED, join_files
from pipeline.records import OPEN, Comment, Record, Verdict
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages

EXAMPLE_REACH = 20  # characters on each side of the word


@dataclass(frozen=True, slots=True)
class SkippedRow:
    place: str
    cause: str


@dataclass(frozen=True, slots=True)
class Override:
    word: str
    before: Entry | Allowed
    after: Entry | Allowed


@dataclass(frozen=True, slots=True)
class EverydayWord:
    word: str
    per_million: int
    ordinary: bool


@dataclass(slots=True)
class Firing:
    """Counts of comments. Harmless ones are those that are `normal` without the list."""

    word: str
    comments: int = 0
    harmless: int = 0
    rewritten: int = 0  # harmless, and rewritten into the word
    flagged: int = 0  # harmless, and not `normal` with the list
    example: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ListReport(Record):
    file: str
    format: str
    after: tuple[str, ...]
    columns: dict[str, str | None]
    added: tuple[Entry, ...]
    allowed: tuple[str, ...]
    already_listed: tuple[str, ...]
    overrides: tuple[Override, ...]
    skipped: tuple[SkippedRow, ...]
    everyday: tuple[EverydayWord, ...]
    comments: int | None = None
    fires: tuple[Firing, ...] | None = None


def sources_before(path: Path, sources: Sequence[str]) -> list[str]:
    """The lists that `path` follows: those before it in `sources`, or all of them if it is not there."""
    places = (
        at for at, each in enumerate(sources) if each != BUNDLED and Path(each).resolve() == path.resolve()
    )
    return list(sources[: next(places, len(sources))])


def describe_list(path: Path, earlier: Sequence[str]) -> ListReport:
    words = read_file(path)
    changes = _net_changes(join_files(earlier).add(words))
    entries = [each.after for each in changes if not each.is_void and isinstance(each.after, Entry)]
    everyday = [
        EverydayWord(entry.word, round(frequency(entry.word) * 1e6), entry.ordinary)
        for entry in entries
        if entry.category != NEUTRAL and is_everyday(entry.word)
    ]
    return ListReport(
        file=str(path),
        format=words.form,
        after=tuple(earlier),
        columns=words.columns,
        added=tuple(each.after for each in changes if not each.before and isinstance(each.after, Entry)),
        allowed=tuple(each.word for each in changes if isinstance(each.after, Allowed)),
        already_listed=tuple(each.word for each in changes if each.is_void),
        overrides=tuple(
            Override(each.word, each.before, each.after)
            for each in changes
            if each.before and not each.is_void
        ),
        skipped=tuple(SkippedRow(*each) for each in words.skipped),
        everyday=tuple(sorted(everyday, key=lambda each: -each.per_million)),
    )


def _net_changes(changes: Iterable[Change]) -> list[Change]:
    """One for each word, however many lines name it."""
    net: dict[str, Change] = {}
    for change in changes:
        net[change.word] = change._replace(before=net.get(change.word, change).before)
    return list(net.values())


def with_firings(
    report: ListReport, settings: PipelineSettings, batches: Iterable[Sequence[Comment]]
) -> ListReport:
    """Judges each comment that holds one of the list's words twice: with the list, and without it."""
    words = {entry.word for entry in report.added} | {each.word for each in report.overrides}
    stages = Stages(settings.model_copy(update={"lexicon": [*report.after, report.file]}))
    earlier = Stages(settings.model_copy(update={"lexicon": list(report.after)}))
    firings: dict[str, Firing] = {}
    count = 0
    for batch in batches:
        count += len(batch)
        found = zip(batch, stages.unveil(batch), strict=True)
        hits = [(comment, each) for comment, each in found if any(span.word in words for span in each.spans)]
        if not hits:
            continue
        comments = [comment for comment, _ in hits]
        if report.after:
            matched = earlier.match(comments)
        else:
            matched = [replace(each, candidates=()) for each in stages.match(comments)]
        without = stages.classify(stages.filter(matched))
        for before, verdict in zip(without, stages.classify([each for _, each in hits]), strict=True):
            for word in words.intersection(span.word for span in verdict.spans):
                _count(firings.setdefault(word, Firing(word)), before, verdict)
    ranked = sorted(firings.values(), key=lambda each: (-each.harmless, -each.comments, each.word))
    return replace(report, comments=count, fires=tuple(ranked))


def _count(firing: Firing, before: Verdict, verdict: Verdict) -> None:
    firing.comments += 1
    if before.label != "normal":
        return
    spans = [span for span in verdict.spans if span.word == firing.word]
    is_flagged = verdict.label != "normal"
    if firing.example is None or (is_flagged and not firing.flagged):
        firing.example = verdict.text[max(spans[0].start - EXAMPLE_REACH, 0) : spans[0].end + EXAMPLE_REACH]
    firing.harmless += 1
    firing.rewritten += any(span.cloak != OPEN for span in spans)
    firing.flagged += is_flagged
