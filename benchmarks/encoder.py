"""The GPU path: `python -m benchmarks.encoder [--data DIR] [--random-weights] [--workers N]`.

It counts the encoder calls of one batch, and compares its verdicts with those of the CPU path.
Without a card, that code runs on the CPU and nothing is timed. With one, separate workers then share it.
"""

import multiprocessing
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from threading import Barrier
from typing import Annotated, cast

import torch
import typer

from benchmarks.random_encoders import with_random_encoders
from benchmarks.results import publish
from benchmarks.traffic import real_traffic
from pipeline.classifying.encoded import FrozenEmbedding
from pipeline.classifying.loader import checkpoints_for
from pipeline.filtering.cascade import CascadeJudge
from pipeline.filtering.masked import MaskedScorer
from pipeline.filtering.models import model_names
from pipeline.records import Comment, Verdict
from pipeline.runtime.batches import TokenBatcher
from pipeline.runtime.devices import CPU, device_name, pick_device
from pipeline.runtime.torch_encoder import TorchEncoder, load_body
from pipeline.runtime.updates import Update
from pipeline.settings import PipelineSettings
from pipeline.stages import Stages
from recipes.data import written_rows

BATCH = 512
ENCODER_ROWS = 20_000

Row = tuple[str, ...]


def _in_torch(settings: PipelineSettings) -> tuple[Stages, dict[str, TorchEncoder]]:
    """The stages as a GPU runs them, on any device, with their encoders by name."""
    device = pick_device(settings.device)

    def encoder(name: str, layers: int | None = None, update: Update | None = None) -> TorchEncoder:
        loaded = TorchEncoder(name, load_body(name, layers, update), device, update)
        loaded.batcher = TokenBatcher.for_gpu()
        return loaded

    stages, encoders = Stages(settings), {"filter": encoder(model_names(settings.lm)["zh"])}
    stages.filter.judge = CascadeJudge({"zh": MaskedScorer(encoders["filter"])}, settings.min_confidence)
    stages.classify.in_one_call = True
    for language, checkpoint in checkpoints_for(settings).items():
        model = stages.classify.models[language] = checkpoint.load(device)
        for network in model.networks.values():
            network.batcher = TokenBatcher.for_gpu()
        embedding = cast(FrozenEmbedding, model.networks["encoded"].embedding)
        choice = embedding.choice
        embedding.reader = encoders[f"classifier, {language}"] = encoder(
            choice.name, choice.layers, embedding.update
        )
    return stages, encoders


def _calls(encoders: dict[str, TorchEncoder]) -> Iterator[Row]:
    counts = {name: (each.calls, each.tokens_read, each.tokens_padded) for name, each in encoders.items()}
    totals = [sum(column) for column in zip(*counts.values(), strict=True)]
    for name, (calls, *tokens) in [*counts.items(), ("all", totals)]:
        yield name, str(calls), *(f"{each / max(calls, 1):,.0f}" for each in tokens)


def _agreement(found: Sequence[Verdict], expected: Sequence[Verdict]) -> Row:
    pairs = list(zip(found, expected, strict=True))
    same = (
        sum(getattr(one, name) == getattr(other, name) for one, other in pairs)
        for name in ("unveiled", "label", "action")
    )
    gaps = [abs(a.scores["normal"] - b.scores["normal"]) for a, b in pairs if a.scores and b.scores]
    return str(len(pairs)), *map(str, same), f"{sum(gaps) / len(gaps):.4f}"


def _tokens_a_second(encoder: TorchEncoder) -> float:
    rng = random.Random(0)
    rows = [rng.choices(range(700, 3000), k=rng.randint(12, 80)) for _ in range(ENCODER_ROWS)]
    for _ in range(2):  # the first pass loads the kernels
        started = time.perf_counter()
        encoder.encode(rows, [[1]] * len(rows)).cpu()
    return sum(map(len, rows)) / (time.perf_counter() - started)


def _work(settings: PipelineSettings, texts: list[str], ready: Barrier) -> float:
    batches = [[Comment("", text) for text in texts[at : at + BATCH]] for at in range(0, len(texts), BATCH)]
    stages = Stages(settings)
    try:
        stages.classify.check()
        stages.moderate(batches[0])
    finally:
        ready.wait()
    started = time.perf_counter()
    for batch in batches:
        stages.moderate(batch)
    return time.perf_counter() - started


def comments_a_second(settings: PipelineSettings, texts: list[str], workers: int) -> float:
    """Each worker is a process that moderates all the texts. They start together, once all have loaded."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(workers, context) as pool:
        ready = manager.Barrier(workers)
        running = [pool.submit(_work, settings, texts, ready) for _ in range(workers)]
        return workers * len(texts) / max(each.result() for each in running)


def _measure(settings: PipelineSettings, texts: list[str], workers: int) -> None:
    stages, encoders = _in_torch(settings)
    batch = [Comment("", text) for text in texts[:BATCH]]
    found = stages.moderate(batch)
    publish("encoder", ["encoder", "calls", "tokens a call", "with padding"], _calls(encoders))
    expected = Stages(settings.model_copy(update={"device": CPU})).moderate(batch)
    card = "the CPU" if settings.device == CPU else torch.cuda.get_device_name(settings.device)
    publish(
        "encoder-agreement",
        ["torch on", "comments", "same `unveiled`", "same label", "same action", "mean gap in the score"],
        [(card, *_agreement(found, expected))],
    )
    if settings.device != CPU:
        rates = {"tokens, through the filter's encoder alone": _tokens_a_second(encoders["filter"])}
        for count in sorted({1, workers}):
            rates[f"`balanced` comments, workers: {count}"] = comments_a_second(settings, texts, count)
        publish("encoder-speed", [card, "a second"], ((name, f"{rate:,.0f}") for name, rate in rates.items()))


def main(
    data: Annotated[
        Path | None, typer.Option(help="Default: the written rows, which hold more abuse.")
    ] = None,
    device: str = "auto",
    random_weights: Annotated[bool, typer.Option(help="For the encoders, so nothing is downloaded.")] = False,
    workers: Annotated[int, typer.Option(min=1, help="Processes that share the card.")] = 8,
    comments: Annotated[int, typer.Option(min=BATCH, help="Timed in each worker.")] = 10_000,
) -> None:
    texts = real_traffic(data) if data else [row["text"] for row in written_rows("zh")]
    texts = random.Random(0).sample(texts, min(comments, len(texts)))
    settings = PipelineSettings(device=device_name(device), threads=1, cache_size=0)
    with tempfile.TemporaryDirectory() as folder:
        _measure(with_random_encoders(settings, Path(folder)) if random_weights else settings, texts, workers)


if __name__ == "__main__":
    typer.run(main)
