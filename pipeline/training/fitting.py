"""Fitting one Tad network."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from pipeline.classifying.inputs import NetworkInput
from pipeline.classifying.network import Output, Tad
from pipeline.classifying.options import Schedule
from pipeline.classifying.passages import Passage
from pipeline.training import losses
from pipeline.training.dataset import Dataset
from pipeline.training.progress import tracked
from pipeline.training.snapshots import Snapshot
from pipeline.training.weighting import WeightingNetwork
from pipeline.versions import fingerprint

DOMAIN_LOSS = 0.3
HARM_LOSS = 1.0
# Shares of the learning rate, for pretrained layers and for their update. At the full rate BERT collapses.
SLOWER = {"embedding.encoder.": 0.01, "embedding.low_rank.": 0.1}
WARM_UP = 0.05
TARGET_BATCH = 16


def _batches(rows: Sequence[NetworkInput], dataset: Dataset, schedule: Schedule) -> list[np.ndarray]:
    """Every step's row numbers. Rows of roughly one length go together, which saves padding."""
    rng = np.random.default_rng(schedule.seed)
    lengths = np.array([len(row.ids) for row in rows])
    batches: list[np.ndarray] = []
    epochs = 0
    while epochs < schedule.epochs or len(batches) < schedule.min_steps:
        chosen = dataset.rows_in(epochs)
        if schedule.upsampling:
            chosen = chosen[losses.upsampled(dataset.shares[chosen], rng)]
        chosen = chosen[np.argsort(lengths[chosen] * rng.uniform(0.85, 1.15, len(chosen)))]
        epoch = np.array_split(chosen, -(-len(chosen) // schedule.batch_size))
        batches += [epoch[number] for number in rng.permutation(len(epoch))]
        epochs += 1
    return batches


def _optimiser(network: Tad, rate: float) -> torch.optim.Optimizer:
    groups: dict[float, list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            share = next((share for part, share in SLOWER.items() if name.startswith(part)), 1)
            groups.setdefault(rate * share, []).append(parameter)
    return torch.optim.AdamW([{"params": group, "lr": peak} for peak, group in groups.items()], fused=True)


class Fit:
    """`target` holds comments of the new domain, by which the other rows of `dataset` are weighed."""

    def __init__(
        self, network: Tad, dataset: Dataset, schedule: Schedule, target: Sequence[Passage] = ()
    ) -> None:
        device = network.output.weight.device
        self.network = network
        self.schedule = schedule
        self.rows = [network.embedding.row(passage) for passage in dataset.passages]
        self.target_rows = [network.embedding.row(passage) for passage in target if schedule.weighting]
        self.batches = _batches(self.rows, dataset, schedule)

        weights = dataset.weights * (losses.class_weights(dataset.shares) if schedule.weighted_loss else 1)
        in_target = set(target)
        self._weights = torch.tensor(weights / weights.mean(), dtype=torch.float32, device=device)
        self._shares = torch.tensor(dataset.shares, device=device)
        self._harms = torch.tensor(dataset.harms, device=device)
        self._domains = torch.tensor(dataset.domains, device=device)
        self._is_source = torch.tensor(
            [passage not in in_target for passage in dataset.passages], device=device
        )

        torch.manual_seed(schedule.seed)
        self._weighting = WeightingNetwork(network.hidden.in_features).to(device)
        self._optimiser = _optimiser(network, schedule.learning_rate)
        self._weighting_optimiser = torch.optim.AdamW(self._weighting.parameters(), 1e-3, fused=True)
        start = [each.detach().cpu().numpy().tobytes() for each in network.parameters() if each.requires_grad]
        self._version = fingerprint(dataset.version, target, schedule, network.architecture, *start)

    def _step_weighting_network(self, output: Output, batch: np.ndarray) -> Tensor:
        """Step φ on its own optimiser, and return each row's instance weight."""
        weights = torch.ones_like(self._weights[batch])
        is_source = self._is_source[batch]
        if not self.target_rows or not is_source.any():
            return weights
        drawn = torch.randint(len(self.target_rows), (TARGET_BATCH,)).tolist()
        with torch.no_grad():
            target = self.network([self.target_rows[number] for number in drawn]).representation
        source = output.representation.detach()[is_source]
        self._weighting_optimiser.zero_grad()
        self._weighting.discriminator_loss(source, target).backward()
        self._weighting_optimiser.step()
        weights[is_source] = self._weighting.instance_weights(source)
        return weights

    def objective(self, batch: np.ndarray) -> Tensor:
        """Equation 5 for θ: L_y + λ·L_k, with the harms' and the domains' losses. L_d is stepped apart."""
        output = self.network([self.rows[number] for number in batch])
        loss = (
            losses.label_loss(output.labels, self._shares[batch])
            + HARM_LOSS * losses.harm_loss(output.harms, self._harms[batch])
            + self.schedule.infusion * losses.knowledge_loss(output.attention, output.in_lexicon)
            + DOMAIN_LOSS * losses.domain_loss(output.domains, self._domains[batch])
        )
        return (loss * self._weights[batch] * self._step_weighting_network(output, batch)).mean()

    def step(self, number: int) -> None:
        torch.manual_seed(self.schedule.seed * 1_000_003 + number)  # so that a resumed fit draws the same
        self._optimiser.zero_grad()
        self.objective(self.batches[number]).backward()
        self._optimiser.step()

    def _rate(self, step: int) -> float:
        """The share of the peak learning rate."""
        done = (step + 0.5) / len(self.batches)
        return min(done / WARM_UP, (1 - done) / (1 - WARM_UP))

    def run(self, description: str, work: Path | None = None) -> None:
        """Resumes from `work`, if the same fit was interrupted there."""
        path = work / f"fit-{self._version}.safetensors" if work else None
        snapshot = Snapshot(path, [self._optimiser, self._weighting_optimiser])
        self.network.train()
        first = snapshot.restore()
        scheduler = torch.optim.lr_scheduler.LambdaLR(self._optimiser, lambda step: self._rate(first + step))
        for number in tracked(range(first, len(self.batches)), description):
            self.step(number)
            scheduler.step()
            if snapshot.due or number + 1 == len(self.batches):
                snapshot.save(number + 1)
        self.network.eval()
