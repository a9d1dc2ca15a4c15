"""The domain-specific network (Tad §5, equations 1 to 3)."""

import torch
from torch import Tensor, nn


def descriptor_self_attention(descriptors: Tensor) -> Tensor:
    """Equation 3: each descriptor becomes a mixture of those that resemble it."""
    return (descriptors @ descriptors.T).softmax(-1) @ descriptors


def domain_specific_representation(attention: Tensor, hidden: Tensor) -> Tensor:
    """Equation 1: U, as (rows, domains, width)."""
    return attention @ hidden


class DomainDescriptors(nn.Module):
    def __init__(self, domains: int, width: int, self_attention: bool) -> None:
        super().__init__()
        self.self_attention = self_attention
        self.M = nn.Parameter(torch.randn(domains, width) * 2 / width**0.5)
        self.P = nn.Linear(width, 2 * width)
        nn.init.normal_(self.P.weight, std=0.5)  # where tanh is linear, every domain would attend alike
        self.Q = nn.Linear(width, 2 * width, bias=False)
        self.v = nn.Linear(2 * width, 1, bias=False)

    def additive_attention(self, hidden: Tensor, real: Tensor) -> Tensor:
        """Equation 2: a, as (rows, domains, tokens)."""
        descriptors = descriptor_self_attention(self.M) if self.self_attention else self.M
        # tanh(x) is 2·sigmoid(2x) − 1, which a CPU computes far faster, and the softmax ignores the constant.
        tokens, v = self.Q(2 * hidden), 2 * self.v.weight[0]
        similarity = torch.stack([(tokens + each).sigmoid_() @ v for each in 2 * self.P(descriptors)], 1)
        return similarity.masked_fill(~real[:, None], -torch.inf).softmax(-1)
