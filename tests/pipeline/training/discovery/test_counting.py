import math
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.training.discovery.frequent import FrequentSurfaces
from pipeline.training.discovery.sketch import CountMinSketch
from pipeline.training.discovery.tokens import is_whole, surfaces_of, words_of
from pipeline.training.discovery.usage import SAMPLED, SurfaceFinder, Usage


@given(st.lists(st.lists(st.text("ab父母", max_size=3), max_size=40), max_size=5))
def test_a_sketch_never_counts_too_few(batches):
    sketch = CountMinSketch(bits=4)
    for batch in batches:
        sketch.add(batch)
    exact = Counter(key for batch in batches for key in batch)
    assert all(sketch.counts(list(exact)) >= list(exact.values()))


def test_a_count_stops_at_the_top_and_does_not_wrap_round():
    sketch = CountMinSketch(bits=8)
    sketch.add(["a"] * 65_000)
    assert sketch.add(["a"] * 600)[0] == 65_535


def test_however_many_surfaces_recur_a_fixed_number_is_kept_with_the_commonest_among_them():
    frequent, rng = FrequentSurfaces(most_kept=100), random.Random(0)
    for _ in range(200):
        frequent.add(["slang", *(str(rng.randrange(5000)) for _ in range(200))])
        assert len(frequent.counts) <= 100
    assert frequent.counts["slang"] == 200 and frequent.floor > 3


@given(st.lists(st.integers(0, 99)))
def test_a_sample_does_not_depend_on_order_or_repeats(keys):
    first, second = Usage(), Usage()
    for usage, order in ((first, keys), (second, sorted(set(keys)))):
        for key in order:
            usage.offer(key, key, 0)
    assert first.sample == second.sample and len(first.sample) == min(len(set(keys)), SAMPLED)


@given(st.text("ab1$*- 父母的🐎，", max_size=14))
def test_the_second_pass_finds_every_surface_that_the_first_counted(text):
    surfaces = set(surfaces_of(text, words_of(text)))
    assert {surface for surface, _ in SurfaceFinder(surfaces).first_places(text)} == surfaces


def test_a_latin_surface_is_a_whole_word():
    assert [
        is_whole(text, text.index("ass"), text.index("ass") + 3) for text in ("class", "ass3t", "你ass吧")
    ] == [
        False,
        False,
        True,
    ]


def test_a_word_binds_its_halves_and_a_phrase_of_free_words_does_not():
    frequent = FrequentSurfaces()
    frequent.add_characters("浮木" * 5 + "找骂" * 5 + "找" * 45 + "骂" * 95)
    assert frequent.binding("浮木", 5) == 0
    assert frequent.binding("找骂", 5) == pytest.approx(math.log(0.1))
