"""Changed comments as JSON Lines, or as CSV for a spreadsheet."""

from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

from decloak.files.spreadsheet import write_header, write_rows

if TYPE_CHECKING:
    from decloak.review.sides import ChangedComment

_OF_A_SIDE = [(side, name) for name in ("action", "label", "unveiled") for side in ("before", "after")]
_OF_A_DECISION = [("decision", name) for name in ("action", "label", "moderator")]


class ChangeWriter:
    """If `resumed`, the stream has its header already."""

    def __init__(self, stream: IO[bytes], is_csv: bool, resumed: bool = False) -> None:
        self._stream = stream
        self._is_csv = is_csv
        if is_csv and not resumed:
            nested = (f"{part}_{name}" for part, name in _OF_A_SIDE + _OF_A_DECISION)
            write_header(stream, ["id", "text", *nested, "right"])

    def write(self, changes: Sequence["ChangedComment"]) -> None:
        if self._is_csv:
            write_rows(self._stream, map(_row, changes))
        else:
            self._stream.writelines(change.to_json() + b"\n" for change in changes)
            self._stream.flush()


def _row(change: "ChangedComment") -> list[object]:
    nested = ((getattr(change, part) or {}).get(name) for part, name in _OF_A_SIDE + _OF_A_DECISION)
    return [change.id, change.text, *nested, change.right]
