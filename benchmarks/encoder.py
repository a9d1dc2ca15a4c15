"""Encoder and filter throughput on a GPU: `python -m benchmarks.encoder [--random-weights]`.

With random weights of bert-base-chinese's shape, it needs no download and no data.
"""

import random
import tempfile
import time
from pathlib import Path

import typer
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from benchmarks.results import publish
from benchmarks.unveiling import unveiled
from pipeline.filtering.models import DEFAULT_MODEL
from pipeline.runtime import load_encoder
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from pipeline.text.language import EVERYDAY_HAN
from pipeline.training.cloaking import cloak_words
from recipes.gate.text import written

VOCABULARY = 21_128


def _random_model(folder: Path) -> str:
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *EVERYDAY_HAN]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    BertForMaskedLM(BertConfig(vocab_size=VOCABULARY)).save_pretrained(folder)
    return str(folder)


def _time(name: str, device: str, comments: int) -> None:
    rng = random.Random(0)
    encoder = load_encoder(name, device=device)
    rows = [rng.choices(range(700, 3000), k=rng.randint(12, 80)) for _ in range(comments)]
    encoder.encode(rows[: len(rows) // 4])
    started = time.perf_counter()
    encoder.encode(rows, [[1]] * len(rows)).cpu()
    encoder_rate = sum(map(len, rows)) / (time.perf_counter() - started)
    stages = Stages(PipelineSettings(lm=[name], device=device, cache_size=0))
    texts = [cloak_words(text, rng, "homophone", 0.2) for _, text in rng.choices(written("zh"), k=comments)]
    unveiled(stages, texts[: len(texts) // 4])
    started, already = time.perf_counter(), stages.filter.tokens_read
    unveiled(stages, texts)
    seconds = time.perf_counter() - started
    tokens = stages.filter.tokens_read - already
    publish(
        "encoder",
        [f"on {encoder.device}", "comments/s", "tokens/s"],
        [
            ("the encoder alone", "", f"{encoder_rate:,.0f}"),
            ("`balanced` matching and filtering", f"{comments / seconds:,.0f}", f"{tokens / seconds:,.0f}"),
        ],
    )


def main(device: str = "auto", random_weights: bool = False, comments: int = 20_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _time(_random_model(Path(folder)) if random_weights else DEFAULT_MODEL, device, comments)


if __name__ == "__main__":
    typer.run(main)
