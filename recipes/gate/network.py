"""Training the gate's network on measured examples."""

from collections.abc import Sequence

import numpy as np
import torch
from safetensors.numpy import save

from pipeline.filtering.gate import GATE_FILE, is_worth_asking
from recipes.gate.dataset import GateSource
from recipes.gate.examples import GateExample
from recipes.gate.text import FRAMES, Tone

WIDTH, EPOCHS, BATCH = 96, 6, 1024
WEIGHT_DECAY = 1.5  # strong, or the network learns the habits of the made disguises
# Weights of examples, against a disguise that someone wrote.
MADE_DISGUISE = 0.5
MADE_IN_FRAME = 0.1  # every short Chinese frame holds one, and few short comments do
FALSE_NEAR_DISGUISE = 0.5  # beside a made one, or in abuse, where some are real but unmarked
FALSE_IN_HARMLESS = 1.5
FALSE_BY_KIND = {"english": 6, "fragments": 4}  # both are far commoner in comments than in the examples


def _weight(kind: str, example: GateExample) -> float:
    row = example.row
    if example.is_real:
        if not example.is_made or example.question.swap.word.isascii():
            return 1
        return MADE_IN_FRAME if row.source == FRAMES else MADE_DISGUISE
    if example.is_made or row.tone is Tone.ABUSE:
        return FALSE_NEAR_DISGUISE
    return FALSE_BY_KIND.get(kind, 1) * (FALSE_IN_HARMLESS if row.is_harmless else 1)


def _layers(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    mean, spread = rows.mean(0), rows.std(0).clip(min=0.3)
    inputs, targets, emphasis = map(
        torch.from_numpy, ((rows - mean) / spread, labels, weights / weights.mean())
    )
    torch.manual_seed(0)
    shapes = (rows.shape[1], WIDTH), (WIDTH, WIDTH // 2), (WIDTH // 2, 1)
    layers = [torch.nn.Linear(*shape) for shape in shapes]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY)
    steps = EPOCHS * -(-len(rows) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(rows)).split(BATCH):
            optimiser.zero_grad()
            log_odds = network(inputs[batch])[:, 0]
            torch.nn.functional.binary_cross_entropy_with_logits(
                log_odds, targets[batch], emphasis[batch]
            ).backward()
            optimiser.step()
            schedule.step()
    tensors = {}
    for number, layer in enumerate(layers):
        tensors[f"{number}.weight"] = layer.weight.detach().numpy().T.copy()
        tensors[f"{number}.bias"] = layer.bias.detach().numpy()
    tensors["0.weight"] /= spread[:, None]
    tensors["0.bias"] -= mean @ tensors["0.weight"]
    return tensors


def write_gate(parts: Sequence[GateSource]) -> None:
    """The file names its inputs, so the order in which features are computed is free."""
    columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
    labels = np.array([each.is_real for part in parts for each in part.examples], np.float32)
    weights = np.array([_weight(part.kind, each) for part in parts for each in part.examples], np.float32)
    kept = is_worth_asking(
        [each.question for part in parts for each in part.examples], columns["trigram_gain"]
    )
    rows = np.column_stack([values[kept] for values in columns.values()])
    tensors = _layers(rows, labels[kept], weights[kept])
    GATE_FILE.write_bytes(save(tensors, metadata={"features": " ".join(columns)}))
