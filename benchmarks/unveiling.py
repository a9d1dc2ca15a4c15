"""Accuracy, cost and speed of unveiling: `python -m benchmarks.unveiling --data DIR`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

from benchmarks.results import publish
from benchmarks.rewrites import false_rewrite_figures
from benchmarks.timing import cpu_seconds
from decloak.batches import batches
from pipeline.filtering.models import DEFAULT_MODEL
from pipeline.records import OPEN, Comment, Unveiled
from pipeline.settings import PipelineSettings, Profile
from pipeline.stages import Stages
from pipeline.training.unveiling_metrics import score_unveiling
from recipes.data import C2TU_SETS, c2tu, c2tu_lexicon, events, everyday, lines
from tests.support.literal import LiteralBert, toxic_words_matching

PUBLISHED = {"C2TU-BERT": "dn_bert-m", "C2TU 7B": "dn_baichuan7_llm-m"}
PROFILES: tuple[Profile, ...] = "balanced", "fast"
TYPICAL_ROWS = 20


def loaded(profile: Profile, lexicon: str = "bundled") -> Stages:
    stages = Stages(
        PipelineSettings(profile=profile, lexicon=[lexicon], cache_size=0, threads=1, device="cpu")
    )
    stages.unveil([Comment("", "你就是个辣鸡 idoit")])
    return stages


def unveiled(stages: Stages, texts: Sequence[str]) -> list[Unveiled]:
    return [
        record for batch in batches(Comment("", text) for text in texts) for record in stages.unveil(batch)
    ]


def correction_f1(cloaked: Sequence[str], originals: Sequence[str], outputs: Sequence[str]) -> str:
    levels = score_unveiling(zip(cloaked, originals, outputs, strict=True)).values()
    return " / ".join(f"{tasks['correction'].f1:.1f}" for tasks in levels)


def share_rewritten(records: Sequence[Unveiled]) -> str:
    return f"{np.mean([record.unveiled != record.text for record in records]):.2%}"


def _calibration(records: Sequence[Unveiled], originals: Sequence[str]) -> str:
    """Expected calibration error of the restored homophones' confidence, in bins of a tenth."""
    stated, right = np.array(
        [
            (span.confidence, original[span.start : span.end] == span.word)
            for record, original in zip(records, originals, strict=True)
            for span in record.spans
            if span.cloak != OPEN
            and len(original) == len(record.text)
            and len(span.word) == len(span.surface)
        ]
    ).T
    gaps = np.bincount((stated * 10).astype(int).clip(max=9), stated - right)
    return f"{np.abs(gaps).sum() / len(stated):.3f}"


def _accuracy(data: Path, profile: Profile) -> dict[str, str]:
    column = {}
    for name in C2TU_SETS:
        stages = loaded(profile, c2tu_lexicon(data, name))
        cloaked, meant = c2tu(data, name, "key"), c2tu(data, name, "base")
        found = unveiled(stages, cloaked)
        outputs = [record.unveiled for record in found]
        column[f"{name} correction F1, sentence / character"] = correction_f1(cloaked, meant, outputs)
        if name == "ToxicloakCN":
            column[f"{name}, on the odd rows alone"] = correction_f1(
                cloaked[1::2], meant[1::2], outputs[1::2]
            )
            column["encoder tokens a ToxicloakCN comment"] = f"{stages.filter.tokens_read / len(cloaked):.1f}"
            column["everyday comments rewritten with its lexicon"] = share_rewritten(
                unveiled(stages, everyday(data))
            )
            with_bundled = [record.unveiled for record in unveiled(loaded(profile), cloaked)]
            column[f"{name} with the bundled lexicons instead"] = correction_f1(cloaked, meant, with_bundled)
        column[f"{name}, calibration error of confidence"] = _calibration(found, meant)
    return column


def _speed(data: Path) -> None:
    """All are timed on the rows whose length is nearest the mean."""
    lexicon = c2tu_lexicon(data, "ToxicloakCN")
    texts = list(dict.fromkeys(c2tu(data, "ToxicloakCN", "key")))
    mean = np.mean([len(text) for text in texts])
    typical = sorted(texts, key=lambda text: abs(len(text) - mean))[:TYPICAL_ROWS]
    torch.set_num_threads(1)
    literal, words = LiteralBert(DEFAULT_MODEL), lines(Path(lexicon))
    baseline, expected = cpu_seconds(
        lambda: [literal.filter_toxic_words(text, toxic_words_matching(text, words)) for text in typical]
    )
    rows: list[tuple[object, ...]] = [
        ("literal", literal.tokens_read // len(typical), f"{baseline / len(typical) * 1000:,.0f}", "1×", "")
    ]
    profile: Profile
    for profile in ("paper", *PROFILES):
        stages = loaded(profile, lexicon)
        already = stages.filter.tokens_read
        seconds, found = cpu_seconds(unveiled, stages, typical)
        tokens = (stages.filter.tokens_read - already) // len(typical)
        same = sum(record.unveiled == text for record, text in zip(found, expected, strict=True))
        rows.append(
            (profile, tokens, f"{seconds / len(typical) * 1000:,.1f}", f"{baseline / seconds:,.1f}×", same)
        )
    # Twenty rows are too few for `fast`, which is still filling its tables of characters.
    seconds = cpu_seconds(unveiled, stages, texts)[0] / len(texts)
    rows.append(
        ("fast, all rows", 0, f"{seconds * 1000:.1f}", f"{baseline / len(typical) / seconds:,.1f}×", "")
    )
    publish(
        "unveiling-speed",
        ["", "tokens a comment", "ms a comment", "speed", f"rows of {len(typical)} equal to literal"],
        rows,
    )


def _false_rewrites(data: Path, profile: Profile) -> dict[str, str]:
    stages = loaded(profile)
    return false_rewrite_figures(unveiled(stages, events(data)), unveiled(stages, everyday(data)))


def _published(data: Path, outputs: str) -> dict[str, str]:
    return {
        f"{name} correction F1, sentence / character": correction_f1(
            *(c2tu(data, name, part) for part in ("key", "base", outputs))
        )
        for name in C2TU_SETS
    }


def _publish_columns(name: str, columns: dict[str, dict[str, str]]) -> None:
    """The last column has every row."""
    *_, last = columns.values()
    publish(name, ["", *columns], ([row, *(each.get(row, "") for each in columns.values())] for row in last))


def main(
    data: Annotated[Path, typer.Option()], rewrites: bool = True, accuracy: bool = True, speed: bool = True
) -> None:
    if rewrites:
        _publish_columns("false-rewrites", {profile: _false_rewrites(data, profile) for profile in PROFILES})
    if accuracy:
        published = {title: _published(data, outputs) for title, outputs in PUBLISHED.items()}
        _publish_columns("unveiling", published | {profile: _accuracy(data, profile) for profile in PROFILES})
    if speed:
        _speed(data)


if __name__ == "__main__":
    typer.run(main)
