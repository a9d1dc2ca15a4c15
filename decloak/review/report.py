"""Repeat offenders and pile-ons in a finished set of verdicts, by the rules that the server uses."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from decloak.review.items import is_flagged, is_strike, item_key, name_at
from decloak.review.pile_ons import Tally, Thread, as_of
from decloak.review.records import PileOn, RepeatOffender
from decloak.review.settings import ReviewSettings
from pipeline.records import Action, Verdict


class _Comment(NamedTuple):
    time: int
    id: str
    author: str | None
    thread: str | None
    flagged: bool
    strike: bool


class Report:
    """Keeps a few fields of each comment, since neither a file nor a topic comes in time order."""

    def __init__(self, settings: ReviewSettings) -> None:
        self._settings = settings
        self.comments: dict[str, _Comment] = {}

    def add(self, verdict: Verdict, time: int) -> None:
        author, thread = (
            name_at(verdict, each) for each in (self._settings.author_field, self._settings.thread_field)
        )
        comment = _Comment(time, verdict.id, author, thread, is_flagged(verdict), is_strike(verdict))
        self.comments[item_key(verdict)] = comment

    def apply(self, decided: Mapping[str, Action]) -> None:
        """Moderators' decisions, by item. After an undo to `review`, the verdict counts again."""
        for key, action in decided.items():
            if comment := self.comments.get(key):
                strike = comment.flagged if action == "review" else action != "allow"
                self.comments[key] = comment._replace(strike=strike)

    def missing_fields(self) -> dict[str, str]:
        """The settings that name a field which no comment has, and so are probably misspelt."""
        named = {"author": self._settings.author_field, "thread": self._settings.thread_field}
        return {
            f"{part}_field": name
            for part, name in named.items()
            if name and self.comments and not any(getattr(each, part) for each in self.comments.values())
        }

    def repeat_offenders(self) -> list[RepeatOffender]:
        strikes: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for comment in self.comments.values():
            if comment.author and comment.strike:
                strikes[comment.author][comment.id] = comment.time
        listed = [
            RepeatOffender(
                author=author, strikes=len(own), first_at=min(own.values()), last_at=max(own.values())
            )
            for author, own in strikes.items()
            if len(own) >= self._settings.offender_strikes
        ]
        return sorted(listed, key=lambda each: (-each.strikes, each.author))

    def pile_ons(self) -> list[PileOn]:
        site, time = Tally(), 0
        threads: dict[str, Thread] = {}
        found: dict[str, PileOn] = {}
        for comment in sorted(self.comments.values(), key=lambda comment: comment.time):
            time = comment.time
            if comment.thread:
                thread = threads.setdefault(comment.thread, Thread(comment.thread))
                found |= {each.alert: each for each in thread.observe(time, comment.flagged, site)}
        found |= {each.pile_on.alert: as_of(each.pile_on, time) for each in threads.values() if each.pile_on}
        return sorted(found.values(), key=lambda each: -each.abusive)
