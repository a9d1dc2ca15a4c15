"""Known-good input for each stage. If a stage fails on it, the worker is at fault and not the record."""

import secrets

from pipeline.records import Candidate, Comment, Matched, Unveiled

# Readings from sure to doubtful, so that cheap evidence leaves some of them to the language model.
_TEXTS = {"zh": "你说的这个辣鸡到底是沙比还是飞舞，那只朱真是见", "en": "what a 1d10t you are today"}
_READINGS = [("辣鸡", "垃圾"), ("沙比", "傻逼"), ("飞舞", "废物"), ("朱", "猪"), ("见", "贱")]


def canary_comments() -> list[Comment]:
    """One comment a language, each unique so that no cache can answer for a broken model."""
    return [Comment(language, f"{text} {secrets.randbelow(10**9)}") for language, text in _TEXTS.items()]


def canary_matches() -> list[Matched]:
    def candidates(text: str) -> tuple[Candidate, ...]:
        found = [(text.find(surface), len(surface), word) for surface, word in _READINGS if surface in text]
        return tuple(Candidate(at, at + size, word, ("homophone",), "insult", 2) for at, size, word in found)

    return [
        Matched(comment=comment, candidates=candidates(comment.text), unassessed=None, lexicon="canary")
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
