"""The disguises that the training text already holds.

Left unmarked, they would teach the trigrams that 辣鸡 is fluent, and the gate that it is no disguise.
disguises.tsv is model-labelled, from the likelier candidates in the training text. For each word it lists
surfaces that stand for it `anywhere`, those that do `in_abuse`, and those that are `unsure` even there.
"""

import re
from pathlib import Path
from typing import NamedTuple

from lexicons.lexicon import Lexicon
from pipeline.text.folding import fold
from pipeline.text.words import in_dictionary, splits_latin_word, word_edges
from recipes.data import tab_separated
from recipes.gate.text import Text, Tone

SCOPES = "anywhere", "in_abuse", "unsure"


class Disguise(NamedTuple):
    start: int
    end: int
    word: str


class MarkedText(NamedTuple):
    row: Text
    disguises: list[Disguise]
    unsure: list[Disguise]  # neither right nor wrong, so not learned from

    def restored(self) -> "MarkedText":
        """With the words in place of the disguises, the unsure ones aside."""
        text = self.row.text
        for start, end, word in reversed(self.disguises):
            text = text[:start] + word + text[end:]
        return MarkedText(self.row._replace(text=text), [], [])


class DisguiseMarker:
    def __init__(self, lexicon: Lexicon) -> None:
        self._meanings = {
            fold(alias): (entry.word, "in_abuse" if _is_chinese_word(alias) else "anywhere")
            for entry in lexicon.entries
            for alias in entry.aliases
        }
        for row in tab_separated(Path(__file__).parent):
            for scope in SCOPES:
                surfaces = filter(None, row[scope].split("|"))
                self._meanings.update(dict.fromkeys(surfaces, (row["word"], scope)))
        # An allow phrase is found too, so that nothing inside it is.
        phrases = sorted({*self._meanings, *map(fold, lexicon.allowed)}, key=lambda each: (-len(each), each))
        self._by_first: dict[str, list[str]] = {}
        for phrase in phrases:
            self._by_first.setdefault(phrase[0], []).append(phrase)
        self._firsts = re.compile(f"[{re.escape(''.join(self._by_first))}]")

    def mark(self, row: Text) -> MarkedText:
        marked, text, end = MarkedText(row, [], []), fold(row.text), 0
        for first in self._firsts.finditer(text):
            start = first.start()
            if start < end or not (surface := self._phrase_at(text, start)):
                continue
            end = start + len(surface)
            if surface not in self._meanings or (row.tone is Tone.LITERAL and not surface.isascii()):
                continue
            word, scope = self._meanings[surface]
            if row.tone is Tone.ABUSE:
                is_meant = scope != "unsure"
            else:
                is_meant = scope == "anywhere" and (surface.isascii() or {start, end} <= word_edges(text))
            if is_meant:
                marked.disguises.append(Disguise(start, end, word))
            elif not row.is_harmless and (row.tone is Tone.ABUSE or not _is_chinese_word(surface)):
                marked.unsure.append(Disguise(start, end, word))
        return marked

    def _phrase_at(self, text: str, start: int) -> str | None:
        for phrase in self._by_first[text[start]]:
            if text.startswith(phrase, start):
                edges = start, start + len(phrase)
                if not any(splits_latin_word(text, at, digits_too=False) for at in edges):
                    return phrase
        return None


def _is_chinese_word(surface: str) -> bool:
    return not surface.isascii() and in_dictionary(surface)
