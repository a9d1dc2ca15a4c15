"""Rebuild the filter's trigrams and gate: `python -m recipes.gate --data DIR`."""

import random
from collections import Counter
from pathlib import Path
from typing import Annotated

import numpy as np
import rjieba
import torch
import typer
from safetensors.numpy import save

from lexicons.lexicon import NEUTRAL, Entry, Lexicon
from lexicons.loader import load_lexicon
from pipeline.filtering.features import Features
from pipeline.filtering.gate import GATE_FILE
from pipeline.text.folding import fold
from pipeline.text.sounds import readings
from pipeline.text.tables import TRIGRAMS_FILE
from pipeline.text.trigrams import Trigrams
from recipes.gate.examples import Cloaker, examples
from recipes.gate.hostility import fit_hostility
from recipes.gate.text import CALM, chinese, english, name_characters, short_insults
from recipes.gate.trigrams import count_trigrams

FOLDS, WIDTH, EPOCHS, BATCH = 5, 96, 8, 1024


def invented_lexicon(heated: Counter[str], calm: Counter[str], rng: random.Random) -> Lexicon:
    """Words typical of arguments, drawn at random, so that the gate cannot lean on any one list."""
    typical = [
        word for word, count in heated.items() if count > max(2, 5 * calm[word]) and all(map(readings, word))
    ]
    words = rng.sample([word for word in typical if 1 < len(word) < 5], 1200)
    words += rng.sample([word for word in typical if len(word) == 1 and 15 < heated[word] < 1500], 20)
    return Lexicon(tuple(Entry(word, NEUTRAL if heated[word] > 150 else "insult") for word in words), (), "")


def fit(rows: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    mean, spread = rows.mean(0), rows.std(0).clip(min=0.3)
    inputs, targets = torch.from_numpy((rows - mean) / spread), torch.from_numpy(labels)
    torch.manual_seed(0)
    layers = [
        torch.nn.Linear(*shape) for shape in ((rows.shape[1], WIDTH), (WIDTH, WIDTH // 2), (WIDTH // 2, 1))
    ]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, total_steps=EPOCHS * -(-len(rows) // BATCH)
    )
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(rows)).split(BATCH):
            optimiser.zero_grad()
            log_odds = network(inputs[batch])[:, 0]
            torch.nn.functional.binary_cross_entropy_with_logits(log_odds, targets[batch]).backward()
            optimiser.step()
            schedule.step()
    tensors = {}
    for number, layer in enumerate(layers):
        tensors[f"{number}.weight"] = layer.weight.detach().numpy().T.copy()
        tensors[f"{number}.bias"] = layer.bias.detach().numpy()
    tensors["0.weight"] /= spread[:, None]
    tensors["0.bias"] -= mean @ tensors["0.weight"]
    return tensors


def main(data: Annotated[Path, typer.Option()]) -> None:
    rng = random.Random(0)
    bundled = load_lexicon(["bundled"])
    corpus, posts = chinese(data, bundled), english(data)
    names = name_characters([text for text, heat in corpus if heat == CALM])

    def count_tables(rows: list[tuple[str, int]]) -> dict[str, np.ndarray]:
        texts, heats = zip(*rows, strict=True)
        return count_trigrams(texts, names) | {"heat": fit_hostility(texts, heats)}

    TRIGRAMS_FILE.write_bytes(save(count_tables(corpus)))  # first, since cloaking reads its frequencies
    hot, cool = (
        Counter(word for text, heat in corpus if (heat == CALM) == calm for word in rjieba.cut(fold(text)))
        for calm in (False, True)
    )
    cloaker = Cloaker(hot + cool, "".join(map(chr, names)), rng)
    rows: list[np.ndarray] = []
    labels: list[bool] = []
    for number in range(FOLDS):
        # The gate must see the trigrams as they behave on text that they were not counted from.
        tables = count_tables([row for at, row in enumerate(corpus) if at % FOLDS != number])
        evidence, unseen = Features(Trigrams(tables)), corpus[number::FOLDS]
        for lexicon, texts in (
            (bundled, unseen + posts[number::FOLDS] + short_insults(bundled, rng, 1200)),
            (
                invented_lexicon(hot, cool, rng),
                [row for row in unseen if rng.random() < (0.6 if row[1] else 0.3)],
            ),
        ):
            questions, truths = zip(*examples(texts, lexicon, cloaker, tables["heat"], rng), strict=True)
            rows.append(evidence.measure(questions))
            labels += truths
            print(f"fold {number}: {len(truths)} candidates, {sum(truths)} real", flush=True)
    GATE_FILE.write_bytes(save(fit(np.concatenate(rows), np.array(labels, np.float32))))


if __name__ == "__main__":
    typer.run(main)
