"""The match stage: comments in, candidates out."""

from collections.abc import Sequence

from lexicons.loader import lexicon_files, load_lexicon
from lexicons.watched import Watched
from pipeline.matching.matcher import Matcher
from pipeline.records import MAX_CHARACTERS, Candidate, Comment, Matched
from pipeline.repeats import RepeatCache
from pipeline.settings import PipelineSettings
from pipeline.text import cloaks

Found = tuple[tuple[Candidate, ...], str | None]


class MatchStage:
    def __init__(self, settings: PipelineSettings, follow_edits: bool = True) -> None:
        known = cloaks.PAPER if settings.traits.follows_paper else cloaks.EVERY
        files = lexicon_files(settings.lexicon) if follow_edits else []
        self._matcher = Watched(files, lambda: Matcher(load_lexicon(settings.lexicon), known))
        self._repeats: RepeatCache[Found] = RepeatCache(settings.cache_size)

    def __call__(self, comments: Sequence[Comment]) -> list[Matched]:
        matcher = self._matcher.current()
        found = self._repeats.answer(
            comments,
            key=lambda comment: (comment.text, matcher.version),
            compute=lambda new: [_match(matcher, comment.text) for comment in new],
        )
        return [
            Matched(comment=comment, candidates=candidates, unassessed=unassessed, lexicon=matcher.version)
            for comment, (candidates, unassessed) in zip(comments, found, strict=True)
        ]


def _match(matcher: Matcher, text: str) -> Found:
    if len(text) > MAX_CHARACTERS:
        return (), "too_long"
    candidates, cut_short = matcher.candidates(text)
    return candidates, "budget" if cut_short else None
