"""Choosing where records go, and in what form."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Protocol

from rich.console import Console

from decloak.files.spreadsheet import CsvWriter
from decloak.output.terminal import TableWriter
from decloak.settings import OutputSettings, SettingsError
from pipeline.errors import DecloakError
from pipeline.records import Unveiled, Verdict


class Writer(Protocol):
    def write(self, records: Sequence[Unveiled]) -> None:
        """Write and flush."""


class JsonLinesWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def write(self, records: Sequence[Unveiled]) -> None:
        self._stream.writelines(record.to_json() + b"\n" for record in records)
        self._stream.flush()


def output_format(settings: OutputSettings) -> str:
    if settings.output_format != "auto":
        return settings.output_format
    if settings.output and settings.output.suffix.lower() in (".xlsx", ".xls"):
        raise SettingsError(
            f"--output {settings.output}: workbooks are not written; name a .csv file for Excel"
        )
    if settings.output:
        return "csv" if settings.output.suffix.lower() == ".csv" else "jsonl"
    return "table" if sys.stdout.isatty() else "jsonl"


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    """The file, or standard output."""
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(path.open("wb")) if path else sys.stdout.buffer
        except OSError as error:
            raise DecloakError(f"{path}: cannot be written: {error.strerror}") from None
        yield stream


@contextmanager
def open_writer(
    settings: OutputSettings, kind: type[Unveiled] = Verdict, carried: Sequence[str] = ()
) -> Iterator[Writer]:
    """In CSV, the `carried` fields of `meta` get a column each."""
    form = output_format(settings)
    with open_output(settings.output) as stream:
        if form == "jsonl":
            yield JsonLinesWriter(stream)
        elif form == "csv":
            yield CsvWriter(stream, kind, carried)
        elif settings.output:
            with io.TextIOWrapper(stream, encoding="utf-8") as text:
                yield TableWriter(Console(file=text), kind)
        else:
            yield TableWriter(Console(), kind)
