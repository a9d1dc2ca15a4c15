"""Taking real slang out of the lexicon, so that it is there to be found."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lexicons.everyday import frequency
from lexicons.lexicon import Entry, Lexicon
from lexicons.loader import load_lexicon
from pipeline.matching.stage import MatchStage
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.text.folding import fold
from pipeline.training.discovery.usage import SurfaceFinder


class Slang(NamedTuple):
    surface: str
    word: str | None  # its plain reading, where it has one


def coined_words(entries: Iterable[Entry]) -> dict[str, Slang]:
    """Those that have no everyday sense."""
    words = (entry.word for entry in entries if not entry.ordinary)
    return {word: Slang(word, None) for word in words if not frequency(word) and " " not in word}


def _disguised_part(alias: str, word: str) -> Slang:
    while not alias.isascii() and min(len(alias), len(word)) > 2:
        if alias[0] == word[0]:
            alias, word = alias[1:], word[1:]
        elif alias[-1] == word[-1]:
            alias, word = alias[:-1], word[:-1]
        else:
            break
    return Slang(alias, word)


def disguises(entries: Iterable[Entry]) -> dict[str, Slang]:
    """For each alias, what is disguised in it: 没浮木 for 没父母 gives 浮木 for 父母."""
    return {alias: _disguised_part(alias, entry.word) for entry in entries for alias in entry.aliases}


def in_use(listed: Mapping[str, Slang], traffic: Iterable[str], fewest: int) -> list[Slang]:
    """What stands in so many comments or more, as the lexicon lists it. The commonest comes first."""
    finder = SurfaceFinder(listed)
    found = (dict.fromkeys(listed[each] for each, _ in finder.first_places(fold(text))) for text in traffic)
    return [slang for slang, count in Counter(chain.from_iterable(found)).most_common() if count >= fewest]


def remove(slang: Collection[Slang], lexicon: Lexicon, stages: Stages, path: Path) -> Lexicon:
    """Write the rest to `path`, and have `stages` match with it. Chinese phrases with the slang go too."""

    def stays(text: str) -> bool:
        return not any(each == text if each.isascii() else each in text for each, _ in slang)

    rows = [
        asdict(entry) | {"aliases": list(filter(stays, entry.aliases))}
        for entry in lexicon.entries
        if stays(entry.word)
    ]
    path.write_text(json.dumps({"words": rows, "allow": lexicon.allowed}), encoding="utf-8")
    stages.match = MatchStage(PipelineSettings(profile="fast", lexicon=[str(path)]))
    return load_lexicon([str(path)])
