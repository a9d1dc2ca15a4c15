import pytest

from pipeline.text.syllables import syllable_ends, syllables_of


@pytest.mark.parametrize(
    ("word", "split"), [("xian", "xian"), ("henanren", "he nan ren"), ("fangan", "fan gan"), ("iphone", "")]
)
def test_a_word_is_split_as_it_is_likeliest_meant(word, split):
    assert syllables_of(word) == tuple(split.split())


def test_every_way_to_split_is_listed():
    assert syllable_ends("xian")[0] == [2, 4]


def test_a_run_of_any_length_is_split():
    assert len(syllables_of("shi" * 3000)) == 3000
