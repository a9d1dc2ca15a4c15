"""Removes written rows that nearly copy each other or a row that is measured on.

`python -m recipes.screening --data DIR --cases FILE` rewrites the files in place.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import regex
import typer
from sklearn.feature_extraction.text import HashingVectorizer

from lexicons.loader import BUNDLED, load_lexicon
from pipeline.classifying.passages import normalise
from recipes.authored import Authored
from recipes.data import HELD_OUT, WRITTEN, lines, measuring_text, tab_separated, template_rows, written_rows

# Jaccard likeness of two texts' sets of token pairs.
LIKE_ANOTHER = 0.7
LIKE_MEASURED = 0.5
LIKE_A_CASE = 0.35
CHUNK = 500
COMMON_GROUPS = {"zh": ("女人", "黑人", "同性恋"), "en": ("women", "black people", "muslims")}
FIXED_SET = Path(__file__).parents[1] / "pipeline/training/fixed_set"  # what `adapt` checks a model on

_EMOTE = regex.compile(r"\[\w{1,12}\]")
_TOKEN = regex.compile(r"[a-z0-9]+|[\p{L}\p{So}]")


def _pairs(text: str) -> list[str]:
    tokens = _TOKEN.findall(normalise(_EMOTE.sub("", text)))
    return [f"{first} {second}" for first, second in zip(["^", *tokens], [*tokens, "$"], strict=True)]


def near_copies(texts: Sequence[str], others: Sequence[str], likeness: float) -> Iterator[tuple[int, int]]:
    """The numbers of each text and each other that are at least so alike."""
    vectoriser = HashingVectorizer(
        analyzer=_pairs, n_features=2**24, binary=True, norm=None, dtype=np.float32
    )
    left, right = vectoriser.transform(texts), vectoriser.transform(others)
    left_sizes, right_sizes, columns = np.diff(left.indptr), np.diff(right.indptr), right.T.tocsr()
    for start in range(0, len(texts), CHUNK):
        shared = (left[start : start + CHUNK] @ columns).tocoo()
        rows = shared.row + start
        alike = shared.data >= likeness * (left_sizes[rows] + right_sizes[shared.col] - shared.data)
        yield from zip(rows[alike].tolist(), shared.col[alike].tolist(), strict=True)


def rejected(rows: Sequence[dict[str, str]], measured: Sequence[str], cases: Sequence[str]) -> set[int]:
    """Near-copies with different labels stay: they show where the line runs."""
    texts = [row["text"] for row in rows]
    repeats = {
        later
        for later, earlier in near_copies(texts, texts, LIKE_ANOTHER)
        if earlier < later and rows[earlier]["label"] == rows[later]["label"]
    }
    leaks = [*near_copies(texts, measured, LIKE_MEASURED), *near_copies(texts, cases, LIKE_A_CASE)]
    return repeats | {number for number, _ in leaks}


def _keep(folder: Path, rows: Sequence[dict[str, str]], gone: set[int]) -> None:
    kept = {path.stem: lines(path)[:1] for path in folder.glob("*.tsv")}
    for number, row in enumerate(rows):
        if number not in gone:
            kept[row.pop("file")].append("\t".join(row.values()))
    for name, content in kept.items():
        (folder / f"{name}.tsv").write_text("\n".join(content) + "\n", encoding="utf-8")
    print(f"{folder.relative_to(WRITTEN)}: kept {len(rows) - len(gone):,} rows and removed {len(gone):,}")


def leaking_frames(authored: Authored, measured: Sequence[str]) -> set[str | None]:
    """Those that nearly copy a measured sentence, as training fills them or with a common group."""
    groups = None, *COMMON_GROUPS[authored.language]
    filled = [each for group in groups for each in authored.filled_frames(group)]
    leaks = near_copies([each.text for each in filled], measured, LIKE_MEASURED)
    return {filled[at].copy_of for at, _ in leaks}


def main(
    data: Annotated[Path, typer.Option()],
    cases: Annotated[Path, typer.Option(help="Further test sentences, as a .tsv with a `text` column.")],
) -> None:
    measured = measuring_text(data) + [
        row["text"] for row in tab_separated(HELD_OUT) + tab_separated(FIXED_SET)
    ]
    header, *records = (line.split("\t") for line in lines(cases))
    sentences = [record[header.index("text")] for record in records]
    for language in COMMON_GROUPS:
        rows, frames = written_rows(language), template_rows(language)
        _keep(WRITTEN / language, rows, rejected(rows, measured, sentences))
        leaking = leaking_frames(Authored(language, load_lexicon([BUNDLED])), measured + sentences)
        gone = {number for number, row in enumerate(frames) if "label" in row and row["text"] in leaking}
        _keep(WRITTEN / language / "templates", frames, gone)


if __name__ == "__main__":
    typer.run(main)
