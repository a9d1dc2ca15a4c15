import pytest
import torch

from pipeline.training.quantised import QuantisedLinear


@pytest.mark.parametrize("bias", [True, False])
def test_int8_states_and_gradients_are_near_the_exact_ones_in_rows_of_any_size(bias):
    torch.manual_seed(0)
    exact = torch.nn.Linear(64, 48, bias=bias).requires_grad_(False)
    sizes = torch.tensor([1e-4, 1, 1e3])[:, None, None]
    states = (torch.randn(3, 5, 64) * sizes).requires_grad_()
    gradient = torch.randn(3, 5, 48) * sizes.flip(0)

    def both_ways(layer):
        output = layer(states)
        return output, torch.autograd.grad(output, states, gradient)[0]

    for wanted, got in zip(both_ways(exact), both_ways(QuantisedLinear(exact)), strict=True):
        assert ((got - wanted).norm(dim=-1) < 0.03 * wanted.norm(dim=-1)).all()


def test_a_row_of_zeros_gives_the_bias():
    exact = torch.nn.Linear(8, 4).requires_grad_(False)
    assert torch.equal(QuantisedLinear(exact)(torch.zeros(1, 8))[0], exact.bias)
