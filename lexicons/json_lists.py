"""Word lists in JSON: an array of words or of rows, or an object of such arrays or of words with counts."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexicons.header import column_meanings
from lexicons.lexicon import Allowed, LexiconError, Listed, Problem, WordList
from lexicons.rows import is_category, parse_row

_START = re.compile(r'\s*(\[\s*["{[\]]|\{\s*["}])')
_COMMENT = re.compile(r"^[ \t]*(#|//|```).*", re.MULTILINE)


def recognises(text: str) -> bool:
    return bool(_START.match(_COMMENT.sub("", text)))


def read(path: Path, text: str) -> WordList:
    words = WordList(path, "JSON")
    try:
        items = list(_items(json.loads(_COMMENT.sub("", text), parse_int=str, parse_float=str), ""))
    except json.JSONDecodeError as error:
        raise LexiconError.at(path, f"line {error.lineno}", f"not valid JSON: {error.msg}") from None
    except RecursionError:
        raise LexiconError(f"{path}: the JSON is nested too deeply") from None
    for number, (key, item) in enumerate(items, 1):
        try:
            words.items.append(_parse(key, item, words.columns))
        except ValueError as error:
            words.skipped.append(Problem(f"item {number}", str(error)))
    return words


def _items(value: list[Any] | dict[str, Any], key: str) -> Iterator[tuple[str, Any]]:
    """Each word or row, with the key that it stands under. Numbers were parsed as strings."""
    if isinstance(value, list):
        yield from ((key, item) for item in value)
        return
    # What stands beside a list describes it: its name, its version.
    if lists := {name: each for name, each in value.items() if _holds_words(name, each)}:
        for name, each in lists.items():
            yield from _items(each, name)
        return
    for word, fields in value.items():
        yield key, {"word": word} | (fields if isinstance(fields, dict) else {})


def _holds_words(name: str, value: Any) -> bool:
    if not isinstance(value, dict):
        return isinstance(value, list)
    if name.lower() in ("words", "terms", "data") or is_category(name):
        return True
    return not column_meanings(value) and any(_holds_words(*each) for each in value.items())


def _parse(key: str, item: Any, columns: dict[str, str | None]) -> Listed | Allowed:
    if isinstance(item, list) and len(item) == 2 and str(item[1])[:1].isdigit():
        item = item[0]  # a word and its count
    if isinstance(item, str):
        row = {"word": item}
    elif isinstance(item, dict):
        meanings = column_meanings(item)
        columns |= {name: meanings.get(name) for name in item}
        row = {meaning: _cell(item[name]) for name, meaning in meanings.items()}
    else:
        raise ValueError("it is neither a word nor an object with a `word`")
    if "category" in row or not is_category(key):
        return parse_row(row)
    listed = parse_row(row | {"category": key})
    return replace(listed, replaces=len(row) > 1) if isinstance(listed, Listed) else listed


def _cell(value: Any) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
