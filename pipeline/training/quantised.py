"""A frozen linear layer in int8, forwards and backwards, with a scale a row as in serving."""

from typing import Any

import torch
from torch import Tensor, nn

LARGEST = 127
Quantised = tuple[Tensor, Tensor]


def _quantised(rows: Tensor) -> Quantised:
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scales = largest.clamp_(min=1e-30) / LARGEST
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


def _product(states: Tensor, weight: Quantised) -> Tensor:
    (rows, row_scales), (columns, column_scales) = _quantised(states.flatten(0, -2)), weight
    product = torch._int_mm(rows, columns.T).float().mul_(row_scales).mul_(column_scales.T)
    return product.unflatten(0, states.shape[:-1])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, layer: "QuantisedLinear") -> Tensor:
        context.transposed = layer.transposed
        return _product(states, layer.quantised).add_(0 if layer.bias is None else layer.bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _product(gradients[0], context.transposed), None


class QuantisedLinear(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.in_features, self.out_features, self.bias = frozen.in_features, frozen.out_features, frozen.bias
        self.quantised = _quantised(frozen.weight)
        self.transposed = _quantised(frozen.weight.T.contiguous())

    def forward(self, states: Tensor) -> Tensor:
        return _Product.apply(states, self)
