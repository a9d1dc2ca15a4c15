"""Allow phrases, proposed from the rewrites that moderators keep rejecting."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from decloak.feedback import Feedback, export_rows
from decloak.proposals import EXAMPLES, Proposal, excerpt
from lexicons.lexicon import MAX_WORD_LENGTH
from pipeline.text.folding import plain
from pipeline.text.words import splits_latin_word, word_edges

FEWEST_REJECTIONS = 3  # in different texts
REACH = 10  # characters of shared context on each side


class Rejection(NamedTuple):
    text: str
    start: int
    end: int


def proposed_allow_phrases(corrections: Sequence[Feedback]) -> list[Proposal]:
    """Most rejected first. None that stands as often in comments which moderators called abusive."""
    rows = export_rows(corrections)
    rejections: dict[tuple[str, str], dict[str, Rejection]] = defaultdict(dict)
    for row in rows:
        for each in row.get("rejected", ()):
            rejection = Rejection(row["text"], each["start"], each["end"])
            rejections[plain(each["surface"]), each["word"]].setdefault(row["text"], rejection)
    abusive = [row for row in rows if row["label"] in ("offensive", "hate")]
    proposals: dict[str, Proposal] = {}
    for (surface, word), by_text in sorted(rejections.items(), key=lambda each: -len(each[1])):
        if len(by_text) < FEWEST_REJECTIONS:
            break
        phrase = _with_shared_context(list(by_text.values()))
        if phrase and _upheld(phrase, surface, abusive) < len(by_text):
            examples = tuple(excerpt(text, start) for text, start, _ in by_text.values())[-EXAMPLES:]
            proposal = Proposal(
                kind="allow", surface=phrase, word=word, count=len(by_text), examples=examples
            )
            proposals.setdefault(phrase, proposal)
    return list(proposals.values())


def _upheld(phrase: str, surface: str, abusive: Sequence[dict[str, Any]]) -> int:
    return sum(
        all(plain(each["surface"]) != surface for each in row.get("rejected", ()))
        for row in abusive
        if phrase in plain(row["text"])
    )


def _with_shared_context(rejections: Sequence[Rejection]) -> str | None:
    """The narrowest exemption that serves: 包装比较, and not 装比, if that is where it always stood."""
    text, start, end = rejections[0]
    text, edges = plain(text), word_edges(plain(text))

    def is_shared(before: int, after: int) -> bool:
        own = text[start - before : end + after]
        stretches = (plain(each.text[max(each.start - before, 0) : each.end + after]) for each in rejections)
        added = own[:before] + own[len(own) - after :]
        return all(each == own for each in stretches) and all(each.isalnum() or each == " " for each in added)

    def is_edge(at: int) -> bool:
        return at in edges and not splits_latin_word(text, at, digits_too=True)

    reaches = range(1, REACH + 1)
    before = max((n for n in reaches if is_edge(start - n) and is_shared(n, 0)), default=0)
    after = max((n for n in reaches if is_edge(end + n) and is_shared(0, n)), default=0)
    phrase = text[start - before : end + after].strip()
    return phrase if len(phrase) <= MAX_WORD_LENGTH and phrase.isprintable() else None
