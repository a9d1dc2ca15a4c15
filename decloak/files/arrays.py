"""JSON arrays and indented JSON, one record at a time, so that a bad one costs only itself."""

import re
from collections.abc import Iterable, Iterator

from lexicons.tables.lines import MAX_ROW_CHARACTERS, RawRecord, RowFault, check
from pipeline.comments import decode_json
from pipeline.errors import BadRecord

_TOKEN = re.compile(r'[^][{}",\\\n]+|.', re.DOTALL)


def parse(line: int, text: str) -> RawRecord:
    try:
        return RawRecord(line, decode_json(check(text)))
    except (BadRecord, RowFault) as fault:
        # The parser counts lines from the record's start, which would read as a second line number.
        detail = fault.detail.replace(" at line 1 column", " at column")
        hint = "; write null for NaN or Infinity" if re.search(r":\s*-?(NaN|Infinity)", text) else ""
        return RawRecord(line, RowFault(fault.reason, detail + hint))


def read_values(chunks: Iterable[str], line: int) -> Iterator[RawRecord]:
    """The elements of each top-level array, and each top-level object. `line` is the first line's number."""
    parts: list[str] = []
    size = depth = start = 0
    in_array = in_string = escaped = False
    for token in (match[0] for chunk in chunks for match in _TOKEN.finditer(chunk)):
        line += token == "\n"
        if in_string:
            in_string = (escaped or token != '"') and token != "\n"
            escaped = not escaped and token == "\\"
        elif depth == 0 and (token in (",", "]") or (token == "[" and not in_array)):
            in_array = in_array if token == "," else token == "["
            if parts:
                yield parse(start, "".join(parts))
            parts, size = [], 0
            continue
        else:
            in_string, escaped = token == '"', False
            depth = max(0, depth + (token in ("[", "{")) - (token in ("]", "}")))
        if not parts:
            if token.isspace():
                continue
            start = line
        if size <= MAX_ROW_CHARACTERS:
            parts.append(token)
            size += len(token)
        if token == "}" and depth == 0 and not in_string:
            yield parse(start, "".join(parts))
            parts, size = [], 0
    if parts or in_array:
        cut = RowFault("not_json", "the JSON that starts here never ends; is the file cut short?")
        yield RawRecord(start if parts else line, cut)
