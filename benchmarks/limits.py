"""The worst comments against ordinary ones of their length: `python -m benchmarks.limits --data DIR`."""

import random
import resource
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.results import publish
from benchmarks.timing import cpu_seconds
from lexicons.loader import load_lexicon
from pipeline.records import MAX_CHARACTERS, Comment
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.training.cloaking import disguise
from recipes.data import everyday, table
from tests.support.fuzz import flood

SHORT = 200  # characters
SLOWEST_FUZZED = 3
ORDINARY_SAMPLES = 3  # in each language


def _seconds(stages: Stages, text: str) -> float:
    return cpu_seconds(stages.moderate, [Comment("", text)])[0]


def _ordinary(data: Path, rng: random.Random) -> list[str]:
    """Real harmless comments, joined up to the greatest length."""
    english = [row["text"] for row in table(data / "measure/surge/rows.csv") if row["toxic"] != "1"]
    return [
        " ".join(rng.sample(comments, min(len(comments), MAX_CHARACTERS // 5)))
        for comments in (everyday(data), english)
        for _ in range(ORDINARY_SAMPLES)
    ]


def _written_floods(rng: random.Random) -> dict[str, list[str]]:
    words = [entry.word for entry in load_lexicon(["bundled"]).entries]
    chinese, english = ([word for word in words if word.isascii() == latin] for latin in (False, True))

    def disguised(words: list[str], kind: str, space: str) -> list[str]:
        return [space.join(disguise(word, kind, rng) for word in rng.choices(words, k=MAX_CHARACTERS))]

    return {
        "asterisks": ["*" * MAX_CHARACTERS, "f" + "*" * MAX_CHARACTERS],
        "homophones of listed words": disguised(chinese, "homophone", ""),
        "pinyin of listed words": disguised(chinese, "pinyin", " "),
        "leetspeak of listed words": disguised(english, "leetspeak", " "),
        "listed words with no spaces": ["".join(rng.choices(english, k=MAX_CHARACTERS))],
        "initials and digits": ["".join(rng.choices("你sbnmcd 1248.", k=MAX_CHARACTERS))],
    }


def _fuzzed_floods(stages: Stages, count: int, rng: random.Random) -> list[str]:
    floods = [flood(rng, MAX_CHARACTERS) for _ in range(count)]
    return sorted(floods, key=lambda text: _seconds(stages, text[:SHORT]))[-SLOWEST_FUZZED:]


def main(data: Annotated[Path, typer.Option()], fuzzed: int = 300, longest: int = MAX_CHARACTERS) -> None:
    rng = random.Random(0)
    ordinary, floods = _ordinary(data, rng), _written_floods(rng)
    columns = []
    for profile in ("fast", "balanced"):
        stages = Stages(PipelineSettings(profile=profile, cache_size=0, threads=1, device="cpu"))
        stages.filter.check()
        stages.classify.check()
        for texts in (ordinary, *floods.values()):  # tables load on first use
            _seconds(stages, texts[0][-SHORT:])
        floods[f"the slowest of {fuzzed} random floods"] = _fuzzed_floods(stages, fuzzed, random.Random(0))
        for length in (SHORT, longest):
            usual = sum(_seconds(stages, text[:length]) for text in ordinary) / len(ordinary)
            worst = [max(_seconds(stages, text[:length]) for text in texts) for texts in floods.values()]
            ratios = [f"{seconds / usual:.1f}×" for seconds in worst]
            columns.append([f"`{profile}`, {length:,} characters", f"{usual * 1000:,.0f} ms", *ratios])
    header, *rows = zip(["made of", "ordinary comments", *floods], *columns, strict=True)
    publish("limits", header, rows)
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    typer.run(main)
