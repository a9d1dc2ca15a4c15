"""The weighting network (Tad §5, equation 4)."""

import torch
from torch import Tensor, nn

MAX_RATIO = 4.0


class WeightingNetwork(nn.Module):
    """Tells the target domain from the source, and weighs source rows by their likeness to the target."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.discriminator = nn.Sequential(nn.Linear(width, 32), nn.Tanh(), nn.Linear(32, 1))

    def discriminator_loss(self, source: Tensor, target: Tensor) -> Tensor:
        """Equation 4: L_d. Both sides count alike, so the odds estimate p(target) / p(source)."""
        softplus = nn.functional.softplus
        return softplus(self.discriminator(source)).mean() + softplus(-self.discriminator(target)).mean()

    @torch.no_grad()
    def instance_weights(self, source: Tensor) -> Tensor:
        """p(target) / p(source), clipped, with a mean of one."""
        ratios = self.discriminator(source)[:, 0].exp()
        ratios = (ratios / ratios.mean().clamp_min(1e-12)).clamp(1 / MAX_RATIO, MAX_RATIO)
        return ratios / ratios.mean()
