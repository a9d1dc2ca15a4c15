"""How flagging stands up to each kind of cloak: `python -m benchmarks.cloaks --data DIR`."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from sklearn.metrics import f1_score

from benchmarks.results import publish
from benchmarks.unveiling import loaded, unveiled
from decloak.batches import BATCH_WEIGHT
from pipeline.records import OPEN, Unveiled
from pipeline.settings import Profile
from pipeline.stages import Stages
from pipeline.training.cloaking import cloak_words
from recipes.data import everyday, table, toxibench

OUR_KINDS = {
    "chaizi": "split", "emoji_toxic": "emoji", "homo_toxi": "homophone", "pinyin": "initials",
    "pinyin_full": "pinyin", "radical": "lookalike", "swap": "swap", "traditional": "traditional",
}  # fmt: skip
CLOAKED_SHARE = 0.3  # of the words of an everyday comment; about what ToxiBenchCN disguises


def _flags(stages: Stages, records: Sequence[Unveiled]) -> np.ndarray:
    starts = range(0, len(records), BATCH_WEIGHT)
    return np.array(
        [each.label != "normal" for at in starts for each in stages.classify(records[at : at + BATCH_WEIGHT])]
    )


def _as_written(record: Unveiled) -> Unveiled:
    return replace(
        record, unveiled=record.text, spans=tuple(span for span in record.spans if span.cloak == OPEN)
    )


def _on_and_off(stages: Stages, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Which texts are flagged with unveiling, and without."""
    records = unveiled(stages, texts)
    on = _flags(stages, records)
    off, changed = on.copy(), [at for at, record in enumerate(records) if record.unveiled != record.text]
    off[changed] = _flags(stages, [_as_written(records[at]) for at in changed])
    return on, off


def _toxibench(stages: Stages, data: Path, rows: int | None) -> None:
    rng = random.Random(0)
    kinds = {kind: pairs[:rows] for kind, pairs in toxibench(data).items()}
    originals = list(dict.fromkeys(original for pairs in kinds.values() for original, _ in pairs))
    caught = dict(zip(originals, _flags(stages, unveiled(stages, originals)), strict=True))
    lines = []
    for kind, pairs in kinds.items():
        on, off = _on_and_off(stages, [cloaked for original, cloaked in pairs if caught[original]])
        odd = [
            cloak_words(text, rng, OUR_KINDS[kind], CLOAKED_SHARE)
            for text in rng.sample(everyday(data), len(pairs))
        ]
        wronged = _flags(stages, unveiled(stages, odd))
        lines.append((OUR_KINDS[kind], len(on), *(f"{each.mean():.1%}" for each in (on, off, wronged))))
    publish(
        "cloaks",
        ["cloak", "rows flagged openly", "still flagged", "with unveiling off", "cloaked everyday flagged"],
        lines,
    )


def _hatecheck(stages: Stages, data: Path) -> list[str]:
    rows = table(data / "measure/hatecheck/en.csv")
    plain = {row["case_id"]: row["test_case"] for row in rows}
    spelt = [row for row in rows if row["functionality"].startswith("spell_")]
    pairs = [
        (plain[key], row["test_case"])
        for row in spelt
        if (key := row["ref_case_id"].removesuffix(".0")) in plain
    ]
    flags = _on_and_off(stages, [text for _, text in pairs])
    return [
        f"HateCheck's {len(pairs)} English spelling cases flagged",
        *(f"{each.mean():.1%}" for each in flags),
    ]


def _noisyhate(stages: Stages, data: Path) -> list[str]:
    rows = table(data / "measure/noisyhate/rows.csv")
    openly = _flags(stages, unveiled(stages, [row["open"] for row in rows]))
    flags = _on_and_off(stages, [row["disguised"] for row in rows])
    return ["NoisyHate, still flagged when disguised", *(f"{each[openly].mean():.1%}" for each in flags)]


def _pcr(stages: Stages, data: Path) -> list[str]:
    rows = table(data / "measure/pcr/pcr.csv")
    toxic = [row["label"] == "1" for row in rows]
    on, off = (
        100 * f1_score(toxic, flags, average="macro")
        for flags in _on_and_off(stages, [row["text"] for row in rows])
    )
    return ["PCR, macro-F1", f"{on:.1f}", f"{off:.1f}"]


def main(
    data: Annotated[Path, typer.Option()],
    profile: Profile = "balanced",
    rows: Annotated[int | None, typer.Option(help="Of each ToxiBenchCN cloak; all if unset.")] = None,
) -> None:
    stages = loaded(profile)
    _toxibench(stages, data, rows)
    wild = [section(stages, data) for section in (_hatecheck, _noisyhate, _pcr)]
    publish("cloaks-by-people", ["", "with unveiling", "without"], wild)


if __name__ == "__main__":
    typer.run(main)
