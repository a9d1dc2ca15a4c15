"""A list of one word a line, with or without a count after each."""

import re
from collections.abc import Sequence
from pathlib import Path

from lexicons.lexicon import Problem, WordList
from lexicons.rows import parse_row
from lexicons.tables.delimited import SEPARATORS
from lexicons.tables.lines import Line

_TRAILING_COMMENT = re.compile(r"\s#.*")
# A segmenter's dictionary has a part of speech after the count.
_COUNTED = re.compile(rf"(?P<word>.{{0,80}}?\S)(?P<gap>[\s{SEPARATORS}]+)\d+(\.\d+)?(\s+[a-z]{{1,4}})?")
_LONGEST_COUNTED = 120
_COUNTS_HEADER = re.compile(r"(word|词语?)\s+(count|freq|frequency|词频|次数)", re.IGNORECASE)


def read(path: Path, lines: Sequence[Line]) -> WordList:
    if lines and _COUNTS_HEADER.fullmatch(lines[0].text.strip()):
        lines = lines[1:]
    texts = [_TRAILING_COMMENT.sub("", line.text).strip().rstrip(SEPARATORS) for line in lines]
    counted = [_COUNTED.fullmatch(text) if len(text) <= _LONGEST_COUNTED else None for text in texts]
    has_counts = sum(map(bool, counted)) > max(len(lines) / 2, 1)
    words = WordList(path, "list with counts" if has_counts else "list")
    for line, text, found in zip(lines, texts, counted, strict=True):
        # Among words without counts, the number in "rule 34" belongs to the word.
        is_count = found and (has_counts or found["gap"].strip(" ") or not found["word"].isascii())
        word = (found["word"] if found and is_count else text).strip('"')
        try:
            if any(separator in word for separator in SEPARATORS):
                raise ValueError(
                    "a list holds one word a line, and a table needs a header with a `word` column"
                )
            words.items.append(parse_row({"word": word}))
        except ValueError as error:
            words.skipped.append(Problem(f"line {line.number}", str(error)))
    return words
