"""The data files of libraries that take longer to import than their data takes to read."""

from importlib.util import find_spec
from pathlib import Path


def data_file(library: str, name: str) -> Path:
    spec = find_spec(library)
    if not spec or not spec.origin:
        raise ModuleNotFoundError(f"No module named {library!r}", name=library)
    return Path(spec.origin).parent / name
