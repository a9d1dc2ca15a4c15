"""The Python API."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from decloak.batches import batches, well_formed
from decloak.logs import keep_logs_off_standard_output
from decloak.settings import InputSettings, load_settings
from lexicons.lexicon import LexiconError
from pipeline.comments import read_comment
from pipeline.errors import BadRecord, DecloakError
from pipeline.records import Comment, Unveiled, Verdict
from pipeline.stages import Stages

Result = TypeVar("Result")
Comments = Iterable[str | Mapping[str, Any]]


class Moderator:
    """The pipeline, in this process. Keywords are the settings of the command line, such as `profile`.

    Models load on the first call. Threads may share one Moderator; their batches take turns.
    """

    def __init__(self, *, config: Path | str | None = None, **settings: Any) -> None:
        keep_logs_off_standard_output()
        self._settings = load_settings(config, **settings)
        self._stages = Stages(self._settings)
        self._lock = threading.Lock()

    def moderate(self, comments: Comments) -> list[Verdict]:
        """One verdict for each string, or dict with a `text`, in the same order."""
        return self._run(self._stages.moderate, comments)

    def unveil(self, comments: Comments) -> list[Unveiled]:
        """The same, stopping before classification."""
        return self._run(self._stages.unveil, comments)

    def _run(self, stages: Callable[[Sequence[Comment]], list[Result]], comments: Comments) -> list[Result]:
        if isinstance(comments, str | bytes | Mapping):
            raise TypeError("expected a list of comments; put a single one in brackets: [comment]")
        results: list[Result] = []
        try:
            for batch in batches(as_comments(comments, self._settings)):
                with self._lock:
                    results += stages(batch)
        except LexiconError as error:
            raise DecloakError(str(error)) from None
        return results


def as_comments(items: Iterable[Any], settings: InputSettings) -> Iterator[Comment]:
    """Strings and dicts as comments. One without an id gets its position, counted from 1."""
    for number, item in enumerate(items, 1):
        fields = dict(item) if isinstance(item, Mapping) else {settings.text_field: item}
        try:
            comment = read_comment(fields, str(number), settings.text_field, settings.id_field)
        except BadRecord as fault:
            detail = fault.detail if isinstance(item, Mapping) else "it is neither a string nor an object"
            raise BadRecord(fault.reason, f"comment {number}: {detail}") from None
        yield replace(comment, id=well_formed(comment.id), text=well_formed(comment.text))
