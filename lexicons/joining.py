"""Joins word lists, in order, into one lexicon."""

import hashlib
import json
from dataclasses import astuple, replace
from typing import NamedTuple

from lexicons.bundled_lists import BUNDLED_FOLDER
from lexicons.everyday import is_bundled, is_everyday, simplified
from lexicons.lexicon import CATEGORIES, NEUTRAL, Allowed, Entry, Lexicon, Listed, WordList

USUAL_SIZE = 400  # Chinese words in the lexicon that confidences are calibrated on


class Change(NamedTuple):
    """What one item of a list did to the lexicon."""

    word: str
    before: Entry | Allowed | None
    after: Entry | Allowed

    @property
    def is_void(self) -> bool:
        return self.before == self.after


class JoinedLists:
    """A table row or an allow phrase replaces what came before it. A plain word only adds."""

    def __init__(self) -> None:
        self._latest: dict[str, Entry | Allowed] = {}
        self._word_of_alias: dict[str, str] = {}
        self._has_bundled = False

    def add(self, words: WordList) -> list[Change]:
        is_ours = BUNDLED_FOLDER in words.path.parents
        self._has_bundled |= is_ours
        return [
            self._put(item.phrase, item) if isinstance(item, Allowed) else self._list(item, is_ours)
            for item in words.items
        ]

    def lexicon(self) -> Lexicon:
        allowed = {item.phrase for item in self._latest.values() if isinstance(item, Allowed)}
        entries = [
            replace(item, aliases=tuple(alias for alias in item.aliases if alias not in allowed))
            for _, item in sorted(self._latest.items())
            if isinstance(item, Entry)
        ]
        phrases, crowded = sorted(allowed), self._crowded()
        content = json.dumps([[astuple(entry) for entry in entries], phrases, sorted(crowded)])
        version = hashlib.sha256(content.encode()).hexdigest()[:8]
        return Lexicon(tuple(entries), tuple(phrases), version, frozenset(crowded))

    def _crowded(self) -> list[str]:
        """Never decided by the count of all words, so that adding one leaves the others as they were."""
        words = [
            word for word, item in self._latest.items() if isinstance(item, Entry) and not word.isascii()
        ]
        return words if self._has_bundled else [word for word in words if not is_bundled(word)][USUAL_SIZE:]

    def _list(self, listed: Listed, is_ours: bool) -> Change:
        entry = listed.entry
        if not listed.replaces:
            known = self._known(entry.word) or self._known(simplified(entry.word))
            if isinstance(known, Entry):
                return Change(entry.word, known, known)
        if not (is_ours or listed.says_ordinary) and _is_ordinary(entry):
            entry = replace(entry, ordinary=True)
        for alias in entry.aliases:
            self._word_of_alias[alias] = entry.word
            if isinstance(self._latest.get(alias), Allowed):
                del self._latest[alias]
        return self._put(entry.word, entry)

    def _put(self, word: str, item: Entry | Allowed) -> Change:
        before = self._known(word)
        self._latest[word] = item
        return Change(word, before, item)

    def _known(self, spelling: str) -> Entry | Allowed | None:
        """What stands under `spelling`, as a word, an allow phrase or an alias."""
        if spelling in self._latest:
            return self._latest[spelling]
        owner = self._latest.get(self._word_of_alias.get(spelling, ""))
        return owner if isinstance(owner, Entry) and spelling in owner.aliases else None


def _is_ordinary(entry: Entry) -> bool:
    """A word of the user's own category, such as `spam`, keeps its severity for the policy to act on."""
    if entry.category == NEUTRAL or not is_everyday(entry.word):
        return False
    return entry.category in CATEGORIES or is_bundled(entry.word)
