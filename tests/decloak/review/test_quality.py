import numpy as np

from decloak.review.quality import estimate


def test_the_intervals_cover_the_truth_about_as_often_as_they_claim():
    draw = np.random.default_rng(1)
    strata = {"allow": (90_000, 0.02, 400), "review": (5000, 0.5, 500), "block": (5000, 0.9, 60)}
    truth = {"precision": 0.9, "recall": 7000 / 8800}
    covered = dict.fromkeys(truth, 0)
    for _ in range(200):
        counts = {}
        for name, (total, share, judged) in strata.items():
            abusive = int(draw.binomial(judged, share))
            counts |= {
                f"verdicts:{name}": total,
                f"abusive:{name}": abusive,
                f"harmless:{name}": judged - abusive,
            }
        found = estimate(counts)
        for name, value in truth.items():
            covered[name] += found[name]["low"] <= value <= found[name]["high"]
    assert all(180 <= count <= 198 for count in covered.values())


def test_there_is_no_figure_without_a_sample():
    found = estimate({"verdicts:allow": 100, "verdicts:block": 9, "verdicts:review": 5, "abusive:review": 5})
    assert (found["precision"], found["recall"]) == (None, None)
