import numpy as np

from pipeline.filtering.hostility import BUCKETS, hostilities


def test_a_text_is_as_hostile_in_a_batch_as_alone():
    weights = np.random.default_rng(0).normal(size=BUCKETS)
    texts = ["你就是个辣鸡", "两\n行", "好", "what an idiot"]
    for text, together in zip(texts, hostilities(texts, weights), strict=True):
        (alone,) = hostilities([text], weights)
        places = [(at, at + 1) for at in range(len(text))]
        assert [together.around(*each) for each in places] == [alone.around(*each) for each in places]
