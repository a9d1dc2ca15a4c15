"""What a word list's columns mean, and finding the header that tells a table from a plain list."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from lexicons.tables.columns import find_columns, spelling
from lexicons.tables.delimited import Header, possible_headers
from lexicons.tables.lines import Line

ALIASES = {
    "word": ("words", "term", "terms", "phrase", "keyword", "lemma", "词", "词语", "关键词", "敏感词"),
    "category": ("categories", "类别", "分类"),
    "domain": ("领域",),
    "severity": ("严重程度", "等级"),
    "aliases": ("alias", "别名"),
    "ordinary": ("常用词",),
}

# Heads the words where no column has one of their usual names: bad_word, 屏蔽词.
_LIKELY_WORDS = re.compile(
    r"(\w+_)?((bad|swear|curse|key|stop)?word|term|phrase)s?|text|profanity|expression|entry|token"
    r"|\w{0,4}词[汇条组]?|关键字|脏话|内容|文本"
)
_MISSPELT = 0.9  # `severty` is this close to `severity`; `category_1` is not close enough to `category`


class FoundHeader(NamedTuple):
    line: int
    header: Header
    meanings: dict[str, str]


def column_meanings(headings: Iterable[str]) -> dict[str, str]:
    """What each heading that means something gives. Other columns are the user's notes."""
    present = list(headings)
    meanings = find_columns(present, ALIASES, ALIASES)
    for heading in present:
        if heading in meanings or len(heading) > 32:
            continue
        missing = ALIASES.keys() - meanings.values()
        # Ignored, a misspelt `category` would turn every neutral word into an insult.
        if meant := get_close_matches(spelling(heading), missing - {"word"}, n=1, cutoff=_MISSPELT):
            meanings[heading] = meant[0]
        elif "word" in missing and _LIKELY_WORDS.fullmatch(spelling(heading)):
            meanings[heading] = "word"
    return meanings


def find_header(lines: Sequence[Line], is_table: bool) -> FoundHeader | None:
    """The row among `lines` that names the most columns, the words' among them. Above it is a title."""
    found = []
    for position, line in enumerate(lines):
        for header in possible_headers(line.text):
            meanings = column_meanings(header.headings)
            if "word" not in meanings.values():
                continue
            # In a plain list, "text" is a word like any other, and so is "word" below the first line.
            is_usual = bool(find_columns(header.headings, ["word"], ALIASES))
            is_wide = header.width > 1 and not any(heading.isdigit() for heading in header.headings)
            if is_wide or (is_usual and is_table) or (position == 0 and (is_usual or is_table)):
                found.append(FoundHeader(line.number, header, meanings))
    return max(found, key=lambda each: (len(each.meanings), each.header.width), default=None)
