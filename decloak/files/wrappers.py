"""A JSON object that wraps its comments, as an API's answer does: {"data": {"comments": [...]}}."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from decloak.files import arrays
from decloak.files.arrays import Token
from decloak.files.columns import comment_columns
from lexicons.tables.lines import Line, RawRecord, RowFault
from pipeline.comments import read_comment
from pipeline.errors import BadRecord

# Under any other key, an array of strings is more likely tags or links.
_COMMENTS_KEY = re.compile(
    r'"(\w*comments|comment_?list|replies|reviews|posts|texts|评论|弹幕)"\s*:\s*$', re.I
)
_STATUS = ("", "0", "ok", "success", "successful", "成功", "请求成功", "操作成功")


def read_json(chunks: Iterable[str], line: int, field: str) -> Iterator[RawRecord]:
    """Every record, out of its wrapper if it has one. A string stands for a record with that `field`."""
    for start, value in arrays.read_values(
        arrays.tokens_of(chunks, line), partial(_read_object, field=field)
    ):
        yield RawRecord(start, {field: value} if isinstance(value, str) else value)


def wraps_comments(line: Line, field: str) -> bool:
    if is_comment(arrays.parse(*line).value, field):
        return False
    return any(is_comment(value, field) for _, value in read_json([line.text], line.number, field))


def is_comment(value: object, field: str) -> bool:
    """An API's `"message": "ok"` is not a comment's text."""
    if not isinstance(value, dict):
        return False
    name = next(iter(comment_columns(value, [field])), field)
    try:
        text = read_comment(value, "", name, id_field="").text
    except BadRecord:
        return False
    return name == field or name.casefold() != "message" or text.casefold() not in _STATUS


def _read_object(tokens: Iterator[Token], line: int, field: str) -> Iterator[RawRecord]:
    """A top-level object: itself if it has a text, and otherwise the comments in its arrays."""
    body = _until_closed(tokens)
    head = arrays.BoundedText()
    for token in body:
        head.add(token.text)
        if head.is_full:
            break
    whole = arrays.parse(line, text := str(head))
    if is_comment(whole.value, field):
        yield whole
    else:
        yield from _unwrap(
            arrays.tokens_of(chain([text], (token.text for token in body)), line), whole, field
        )


def _until_closed(tokens: Iterator[Token]) -> Iterator[Token]:
    depth = 0
    for token in tokens:
        yield token
        depth += token.nesting
        if depth == 0:
            return


def _unwrap(tokens: Iterator[Token], whole: RawRecord, field: str) -> Iterator[RawRecord]:
    wrapper = arrays.BoundedText()  # with its arrays emptied
    last = None
    for token in tokens:
        if token.mark != "[":
            wrapper.add(token.text)
            continue
        elements = arrays.read_values(_until_closed(chain([token], tokens)))
        is_named = _COMMENTS_KEY.search("".join(wrapper.parts[-6:])[-100:])
        for last in elements if is_named else _if_comments(elements, field):
            yield last
        wrapper.add("[]")
    rest = arrays.parse(whole.line, str(wrapper))
    if last is None or (isinstance(whole.value, RowFault) and is_comment(rest.value, field)):
        yield whole
    elif isinstance(rest.value, RowFault) and last.value is not arrays.CUT_SHORT:
        yield rest


def _if_comments(elements: Iterator[RawRecord], field: str) -> Iterator[RawRecord]:
    """All of an array if any element has a text: the first may be a deleted comment."""
    earlier: list[RawRecord] = []
    for element in elements:
        if is_comment(element.value, field):
            yield from earlier
            yield element
            yield from elements
            return
        earlier.append(element if isinstance(element.value, RowFault) else RawRecord(element.line, {}))
