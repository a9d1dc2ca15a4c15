"""The comments that a command is given: a file, standard input or --text."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Annotated

import typer
from rich.console import Console
from rich.progress import Progress, TextColumn

from decloak.batches import batches, well_formed, with_pauses
from decloak.cli.status import Status, complain
from decloak.files.rows import BadRow, OnHeader, open_input, read_rows
from decloak.settings import InputSettings, SettingsError
from pipeline.comments import read_comment
from pipeline.errors import BadRecord
from pipeline.records import Comment

FileArgument = Annotated[
    Path | None,
    typer.Argument(
        metavar="FILE",
        help="JSON, JSON Lines, CSV, TSV, .xlsx, danmaku XML, or a comment a line. Default: standard input.",
    ),
]
TextOption = Annotated[
    list[str] | None, typer.Option("--text", metavar="TEXT", help="A comment, instead of a file; repeatable.")
]


class CommentReader:
    """Reports each bad row as it meets it, and goes on."""

    def __init__(
        self, stream: IO[bytes], name: str, settings: InputSettings, on_header: OnHeader | None = None
    ) -> None:
        self._stream = stream
        self._name = name
        self._settings = settings
        self._on_header = on_header
        self.accepted = self.refused = 0

    def __iter__(self) -> Iterator[Comment]:
        text, given_id = self._settings.text_field, self._settings.id_field
        encoding, form = self._settings.encoding, self._settings.input_format
        for row in read_rows(
            self._stream, [text], [given_id], encoding=encoding, form=form, on_header=self._on_header
        ):
            if isinstance(row, BadRow):
                self._refuse(row)
                continue
            try:
                comment = read_comment(row.fields, str(row.number), text, given_id)
            except BadRecord as fault:
                self._refuse(BadRow(row.number, row.line, fault))
                continue
            self.accepted += 1
            yield comment

    def _refuse(self, row: BadRow) -> None:
        self.refused += 1
        hint = "; --text-field names another" if row.fault.reason == "no_text" and not self.accepted else ""
        complain(f"{self._name}, {row}{hint}")


@contextmanager
def reading(
    file: Path | None,
    texts: Sequence[str] | None,
    settings: InputSettings,
    *,
    progress: bool = True,
    on_header: OnHeader | None = None,
) -> Iterator[Iterator[list[Comment]]]:
    """Batches of comments. If rows were refused, leaving the block exits with the status that says so."""
    if texts:
        if file:
            raise SettingsError("give a file or --text, not both")
        if any(text != well_formed(text) for text in texts):
            raise SettingsError(
                "--text holds bytes that are not text in this locale; use a UTF-8 locale or a file"
            )
        yield batches(Comment(str(number), text) for number, text in enumerate(texts, 1))
        return
    with ExitStack() as stack:
        if file and str(file) != "-":
            stream, name = stack.enter_context(open_input(file)), str(file)
        elif sys.stdin is None:
            raise SettingsError("give a file or --text, since standard input is closed")
        else:
            # Unbuffered: Python aborts at exit if a thread still waits on the buffered standard input.
            stream, name = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer), "<stdin>"
            if sys.stdin.isatty():
                complain("type one comment a line, and Ctrl-D to end")
        reader = CommentReader(stream, name, settings, on_header)
        found = batches(reader if stream.seekable() else with_pauses(reader))
        if progress and stream.seekable() and sys.stderr.isatty():
            found = _tracked(found, stream, stack)
        yield found
    if reader.refused:
        complain(f"{reader.refused:,} of {reader.refused + reader.accepted:,} rows refused")
        raise typer.Exit(Status.SOME_REFUSED)


def _tracked(found: Iterator[list[Comment]], stream: IO[bytes], stack: ExitStack) -> Iterator[list[Comment]]:
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[count]:,} comments")
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), redirect_stdout=False))
    task = bar.add_task("", total=os.fstat(stream.fileno()).st_size, count=0)
    count = 0
    for batch in found:
        yield batch
        count += len(batch)
        bar.update(task, completed=stream.tell(), count=count)
