"""Joins lexicon files into one lexicon."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

from lexicons.files import read_file
from lexicons.lexicon import Allowed, Entry, Lexicon, LexiconError

BUNDLED = "bundled"
BUNDLED_FOLDER = Path(__file__).parent / BUNDLED


def lexicon_files(sources: Sequence[str]) -> list[Path]:
    """The files behind `sources`, each of which is a path or "bundled"."""
    bundled = sorted([*BUNDLED_FOLDER.glob("*/*.csv"), *BUNDLED_FOLDER.glob("*/*.txt")])
    return [path for source in sources for path in (bundled if source == BUNDLED else [Path(source)])]


def load_lexicon(sources: Sequence[str]) -> Lexicon:
    """The last line that names a word decides what it is, or that it is allowed."""
    latest: dict[str, Entry | Allowed] = {}
    for path in lexicon_files(sources):
        for item in read_file(path):
            if isinstance(item, Allowed):
                latest[item.phrase] = item
                continue
            latest[item.word] = item
            for alias in item.aliases:
                if isinstance(latest.get(alias), Allowed):
                    del latest[alias]

    allowed = {item.phrase for item in latest.values() if isinstance(item, Allowed)}
    entries = [
        replace(item, aliases=tuple(alias for alias in item.aliases if alias not in allowed))
        for _, item in sorted(latest.items())
        if isinstance(item, Entry)
    ]
    if not entries:
        raise LexiconError(
            f"no words to look for in {', '.join(sources) or 'any lexicon'}; "
            f"to add to the bundled lists, put `--lexicon {BUNDLED}` first"
        )
    phrases = sorted(allowed)
    content = json.dumps([[astuple(entry) for entry in entries], phrases])
    return Lexicon(tuple(entries), tuple(phrases), hashlib.sha256(content.encode()).hexdigest()[:8])
