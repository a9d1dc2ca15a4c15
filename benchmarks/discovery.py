"""`decloak discover`: the invented disguises and the known slang that it finds, and what it costs."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.results import publish
from lexicons.lexicon import Lexicon
from lexicons.loader import BUNDLED, load_lexicon
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.text.folding import fold
from recipes.data import chinese_training_text, everyday, table
from recipes.discovery.inventing import INVENTORS
from recipes.discovery.planting import LONGEST_CARRIER, TIMES, Plant, Planter, planted, studied
from recipes.discovery.removing import coined_words, disguises, in_use, remove

COMMENTS = 10_000
FIRST = 30  # proposals that count
PLANTS = 20  # a round
DECOYS = 2  # of each harmless kind, a round
REMOVED = 10  # a round
FEWEST_USES = 5
LANGUAGES = {"zh": "Chinese", "en": "English"}
# Invented, and no slang. Each kind has the pronoun that it replaces, and its words.
HARMLESS = {
    "zh": {
        "names": (
            "[他她](?![们妈])",
            "陆景珩 苏晚柠 赵启铭 林芷溪 何彦舟 唐若曦 韩沐辰 宋知遥 许嘉澍 程雨棠",
        ),
        "topics": ("这个", "星澜杯 云栖湖 雾港 青岚号 极昼季 桃屿 墨鲸币 霜河镇 鹿鸣奖 暮光岛"),
    },
    "en": {
        "names": (
            r"\b(?:[Hh]e|[Ss]he|him)\b(?!['’])",
            "Kovalik Brennick Okonjo Tavares Lindqvist Marchetti Dunleavy Haskett Varga Pellerin",
        ),
        "topics": (
            r"\b[Ii]t\b(?!['’])",
            "Starfall Zentrix Moonvale Quorra Frostgate Nimbly Vantora Skyforge Drayline Lumio",
        ),
    },
}

HEADERS = {
    "invented": ["language", "planted", "number", f"in the first {FIRST}", "and read right"],
    "removed": ["language", "removed", "number", f"in the first {FIRST}", "and read right", "not found"],
    "first": ["language", f"the first {FIRST}, each with its reading"],
    "cost": ["comments", "`moderate --profile fast`", "`discover`", "ratio of times"],
}

Row = tuple[object, ...]


def corpora(data: Path) -> dict[str, tuple[list[str], list[str]]]:
    """Each language's traffic, and abusive comments to plant in. The weights were fitted on none of these."""

    def texts(path: str) -> list[str]:
        return [row["text"] for row in table(data / path)]

    toxicn = {
        part: json.loads((data / f"measure/toxicn/{part}.json").read_bytes()) for part in ("train", "test")
    }
    chinese = texts("measure/chineseharm/rows.csv") + texts("measure/pcr/pcr.csv") + everyday(data)[5000:]
    chinese += [row["content"] for row in toxicn["test"]] + texts("measure/events/footballer.csv")
    chinese += [row["TEXT"] for row in table(data / "measure/cold/dev.csv")]
    spans = [text for text in texts("train/toxic_spans/rows.csv") if len(text) < 300]
    english = texts("measure/surge/rows.csv") + texts("train/measuring_hate/rows.csv")[:1500]
    english += texts("train/goemotions/rows.csv")[-COMMENTS:]
    rng = random.Random(0)
    return {
        "zh": (
            rng.sample(chinese[:COMMENTS], COMMENTS),
            [row["content"] for row in toxicn["train"] if row["toxic"]],
        ),
        "en": (rng.sample(english[:COMMENTS], COMMENTS), spans),
    }


def first_proposals(texts: Sequence[str], stages: Stages, lexicon: Lexicon) -> dict[str, str | None]:
    with studied(texts, stages, lexicon) as discovery:
        return {each.surface: each.word for each in discovery.findings(FIRST)}


def harmless(language: str, kind: str, comments: Sequence[str], rng: random.Random) -> Iterator[Plant]:
    """New words that should rank low. Some of their comments are abusive, as for anyone in the news."""
    pronoun, words = HARMLESS[language][kind]
    carriers = [text for text in comments if len(text) <= LONGEST_CARRIER and re.search(pronoun, text)]
    for word in cycle(words.split()):
        texts = [re.sub(pronoun, word, text, count=1) for text in rng.sample(carriers, TIMES)]
        yield Plant(fold(word), word, kind, texts)


def invented(
    language: str, traffic: list[str], abuse: list[str], stages: Stages, rounds: int
) -> Iterator[Row]:
    lexicon, rng = load_lexicon([BUNDLED]), random.Random(1)
    planter = Planter(language, traffic, abuse, lexicon)
    total, proposed, read_right = Counter[str](), Counter[str](), Counter[str]()
    sources = [harmless(language, kind, traffic, random.Random(1)) for kind in HARMLESS[language]]
    for _ in range(rounds):
        plants = planter.plants(INVENTORS[language], PLANTS, rng)
        decoys = [plant for source in sources for plant in islice(source, DECOYS)]
        found = first_proposals(planted(traffic, plants + decoys, rng), stages, lexicon)
        for decoy in decoys:
            total[decoy.kind] += 1
            proposed[decoy.kind] += any(
                surface in decoy.surface or decoy.surface in surface for surface in found
            )
        for plant in plants:
            is_listed = any(plant.word == entry.word for entry in lexicon.entries)
            for group in ("all", plant.kind, *(() if is_listed else ("of words in no lexicon",))):
                total[group] += 1
                proposed[group] += plant.surface in found
                read_right[group] += found.get(plant.surface) == plant.word
    for group in ("all", *INVENTORS[language], "of words in no lexicon"):
        shares = (f"{each[group] / max(total[group], 1):.0%}" for each in (proposed, read_right))
        yield LANGUAGES[language], group, total[group], *shares
    for kind in HARMLESS[language]:
        yield LANGUAGES[language], f"harmless {kind}", total[kind], f"{proposed[kind] / total[kind]:.0%}", ""


def removed_slang(language: str, traffic: list[str], stages: Stages, folder: Path) -> Iterator[Row]:
    """The commonest slang of each kind, ten at a time."""
    lexicon, matcher = load_lexicon([BUNDLED]), stages.match
    abusive = [entry for entry in lexicon.entries if entry.severity]
    kinds = {
        "disguises of abusive words": disguises(entry for entry in abusive if not entry.ordinary),
        "disguises of everyday words": disguises(entry for entry in abusive if entry.ordinary),
        "words": coined_words(abusive),
    }
    for number, (kind, listed) in enumerate(kinds.items()):
        slang = in_use(listed, traffic, FEWEST_USES)[: 2 * REMOVED]
        found: dict[str, str | None] = {}
        for start in range(0, len(slang), REMOVED):
            removed, path = slang[start : start + REMOVED], folder / f"{language}-{number}-{start}.json"
            proposals = first_proposals(traffic, stages, remove(removed, lexicon, stages, path))
            found |= {surface: proposals[surface] for surface, _ in removed if surface in proposals}
        if slang:
            right = "" if kind == "words" else sum(found.get(surface) == word for surface, word in slang)
            missed = ", ".join(surface for surface, _ in slang if surface not in found)
            yield LANGUAGES[language], kind, len(slang), len(found), right, missed
    stages.match = matcher


def first_as_shipped(language: str, traffic: list[str], stages: Stages) -> Row:
    proposals = first_proposals(traffic, stages, load_lexicon([BUNDLED])).items()
    return LANGUAGES[language], ", ".join(f"{each} ({word})" if word else each for each, word in proposals)


def _cost(*arguments: str) -> tuple[float, float]:
    """A command's seconds of CPU time, and its peak memory in MB."""
    command = [sys.executable, "-m", "decloak", *arguments, "--threads", "1", "--output", os.devnull]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def costs(data: Path, sizes: Sequence[int], folder: Path) -> Iterator[Row]:
    texts = [text for some in chinese_training_text(data).values() for text in some] + everyday(data)
    texts += [row["text"] for row in table(data / "train/goemotions/rows.csv")[:20_000]]
    texts, rng = [text for text in dict.fromkeys(texts) if len(text) < 200], random.Random(0)
    for size in sizes:
        path = folder / "comments.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for text in rng.sample(texts, min(size, len(texts))):
                print(json.dumps({"text": text}), file=file)
            for _ in range(size - len(texts)):  # past the real comments, halves of two make a new one
                first, second = rng.choices(texts, k=2)
                print(json.dumps({"text": first[: len(first) // 2] + second[len(second) // 2 :]}), file=file)
        base_seconds, base_memory = _cost("moderate", str(path), "--profile", "fast")
        seconds, memory = _cost("discover", str(path), "--database", "off")
        yield (
            f"{size:,}",
            f"{base_seconds:.0f} s, {base_memory:.0f} MB",
            f"{seconds:.0f} s, {memory:.0f} MB",
            f"{seconds / base_seconds:.2f}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(HEADERS), help="they share what is moderated")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    stages, sets = Stages(PipelineSettings(profile="fast", cache_size=5 * COMMENTS)), corpora(options.data)

    def rows(part: str, folder: Path) -> Iterator[Row]:
        if part == "cost":
            yield from costs(options.data, options.sizes, folder)
            return
        for language, (traffic, abuse) in sets.items():
            if part == "invented":
                yield from invented(language, traffic, abuse, stages, options.rounds)
            elif part == "removed":
                yield from removed_slang(language, traffic, stages, folder)
            else:
                yield first_as_shipped(language, traffic, stages)

    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            publish(f"discovery-{part}", HEADERS[part], rows(part, Path(folder)))


if __name__ == "__main__":
    main()
