import numpy as np

from pipeline.text.trigrams import _SortedKeys


def test_keys_are_found_where_a_binary_search_finds_them():
    rng = np.random.default_rng(0)
    crowded = rng.integers(2**20, 2**20 + 300, 50)  # these share their top bits
    keys = np.sort(np.concatenate([rng.integers(9, 2**32 - 2**13, 5_000), crowded])).astype(np.uint32)
    asked = np.concatenate([keys, keys + 1, [0, 2**32 - 1]]).astype(np.uint32)

    rows, present = _SortedKeys(keys).find(asked)

    assert np.array_equal(present, np.isin(asked, keys))
    assert np.array_equal(rows[present], keys.searchsorted(asked[present]))
    assert rows.max() < len(keys)
