"""Logs go to standard error: readable on a terminal, JSON Lines anywhere else."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

TEXT_KEYS = ("text", "unveiled", "surface", "comment")


class _StandardError:
    """Looks the stream up at each write, because a progress bar swaps it for its own."""

    def write(self, text: str) -> int:
        return sys.stderr.write(text)

    def flush(self) -> None:
        sys.stderr.flush()


def _drop_text(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    return {key: value for key, value in event.items() if key not in TEXT_KEYS}


def configure_logs(level: str = "info", *, text: bool = False) -> None:
    """Other libraries are heard from `warning` up, or from `info` up when `level` is debug."""
    steps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,  # plain tracebacks: local variables would hold comments
        *([] if text else [_drop_text]),
    ]
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(repr_native_str=True, exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    handler = logging.StreamHandler(_StandardError())
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=renderer, foreign_pre_chain=[structlog.stdlib.add_logger_name, *steps]
        )
    )
    number = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(
        handlers=[handler],
        level=logging.INFO if level == "debug" else max(number, logging.WARNING),
        force=True,
    )
    logging.getLogger("decloak").setLevel(number)
    structlog.configure(
        processors=[*steps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        wrapper_class=structlog.make_filtering_bound_logger(number),
        logger_factory=lambda *_: logging.getLogger("decloak"),
    )


def keep_logs_off_standard_output() -> None:
    """For the Python API: structlog prints to standard output until a program configures it."""
    if not structlog.is_configured():
        structlog.configure(logger_factory=lambda *_: structlog.PrintLogger(sys.stderr))
