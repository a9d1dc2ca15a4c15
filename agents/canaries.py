"""Known-good input for each stage. If a stage fails on it, the worker is at fault and not the record."""

import secrets

from pipeline.records import Candidate, Comment, Matched, Unveiled

_TEXTS = {"zh": "你就是个辣鸡", "en": "you 1d10t"}
_CANDIDATES = {
    "zh": Candidate(4, 6, "垃圾", ("homophone", "homophone"), "insult", 2),
    "en": Candidate(4, 9, "idiot", ("leetspeak",), "insult", 2),
}


def canary_comments() -> list[Comment]:
    """One comment a language, each unique so that no cache can answer for a broken model."""
    return [Comment(language, f"{text} {secrets.randbelow(10**9)}") for language, text in _TEXTS.items()]


def canary_matches() -> list[Matched]:
    return [
        Matched(comment=comment, candidates=(_CANDIDATES[comment.id],), unassessed=None, lexicon="canary")
        for comment in canary_comments()
    ]


def canaries_unveiled() -> list[Unveiled]:
    return [
        Unveiled(
            id=comment.id,
            text=comment.text,
            unveiled=comment.text,
            spans=(),
            language=comment.id,
            unassessed=None,
            versions={},
            source=None,
            processed_at=0,
            meta={},
        )
        for comment in canary_comments()
    ]
