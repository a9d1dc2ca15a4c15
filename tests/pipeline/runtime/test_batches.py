import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pipeline.runtime.batches import TokenBatcher


@given(st.lists(st.integers(1, 60)), st.integers(1, 200), st.sampled_from([0, 0.1, 1]))
def test_every_row_runs_once_within_the_budget_and_the_padding(lengths, budget, padding):
    batches = [batch for batch, _ in TokenBatcher(budget, padding).run(lengths, len)]
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[row] for row in batch]
        assert len(batch) == 1 or len(batch) * max(sizes) <= budget
        assert min(sizes) >= max(sizes) * (1 - padding)


def test_a_batch_is_halved_until_it_fits_in_memory():
    tried = []

    def forward(batch):
        tried.append(len(batch))
        if len(batch) > 4:
            raise torch.OutOfMemoryError

    TokenBatcher(1000).run([10] * 16, forward)
    assert tried == [16, 8, 4, 4, 4, 4]


def test_one_row_that_does_not_fit_is_an_error():
    def forward(batch):
        raise torch.OutOfMemoryError

    with pytest.raises(torch.OutOfMemoryError):
        TokenBatcher(1000).run([10] * 3, forward)
