import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pipeline.runtime.batches import TokenBatcher


@given(st.lists(st.integers(1, 60)), st.integers(1, 200), st.sampled_from([0, 10, 1000]))
def test_every_row_runs_once_within_the_budget_and_the_padding(lengths, budget, padding):
    batches = [batch for batch, _ in TokenBatcher(budget, padding).run(lengths, len)]
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    for batch in batches:
        sizes = [lengths[row] for row in batch]
        assert len(batch) == 1 or len(batch) * max(sizes) <= budget
        assert len(batch) * max(sizes) - sum(sizes) <= padding


@given(st.lists(st.integers(1, 162), min_size=1, max_size=512))
def test_a_gpu_gets_a_few_calls_of_a_few_shapes(lengths):
    batcher = TokenBatcher.for_gpu()
    longest = [lengths[batch[0]] for batch, _ in batcher.run(lengths, len)]
    assert len(longest) <= 6
    assert all(each <= batcher.width(each) in (16, 32, 64, 128, 256) for each in longest)


def test_a_batch_is_halved_until_it_fits_in_memory_and_the_next_run_has_the_whole_budget():
    tried = []

    def forward(batch):
        tried.append(len(batch))
        if len(batch) > 4:
            raise torch.OutOfMemoryError

    batcher = TokenBatcher(1000)
    batcher.run([10] * 16, forward)
    assert tried == [16, 8, 4, 4, 4, 4]
    assert len(batcher.run([10] * 16, len)) == 1


def test_one_row_that_does_not_fit_is_an_error():
    def forward(batch):
        raise torch.OutOfMemoryError

    with pytest.raises(torch.OutOfMemoryError):
        TokenBatcher(1000).run([10] * 3, forward)
