from collections import Counter

import pytest

from pipeline.classifying.examples import Example
from pipeline.training.before_after import Flags, on_fixed_set, on_held_out
from pipeline.training.fixed_set import fixed_set, is_in_fixed_set, kind_of
from recipes.data import written_rows

ABUSE, HARMLESS = Example("", ("toxic",)), Example("", ("normal",))


def worse(judge, *runs):
    """Each run is (count, example, flagged before, flagged after)."""
    columns = zip(*(row for count, *row in runs for _ in range(count)), strict=True)
    return [each.kind for each in judge(Flags(*columns)) if each.worse]


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_fixed_set_covers_each_kind_and_is_in_no_training_row(language):
    kinds = Counter(map(kind_of, fixed_set(language)))
    assert len(kinds) == 4 and min(kinds.values()) >= 50
    assert [row["text"] for row in written_rows(language) if is_in_fixed_set(row["text"])] == []
    assert is_in_fixed_set(f" {fixed_set(language)[0].text.upper()}！")


def test_a_loss_on_the_fixed_set_is_not_excused_by_a_gain():
    threat = Example("", ("offensive",), harms=("threat",))
    gain = 40, ABUSE, False, True
    assert worse(on_fixed_set, gain, (5, threat, True, False), (50, threat, True, True)) == ["threats"]
    assert worse(on_fixed_set, gain, (4, threat, True, False), (50, threat, True, True)) == []


def test_rows_that_flip_both_ways_are_chance():
    assert worse(on_held_out, (12, ABUSE, True, False), (9, ABUSE, False, True)) == []
    assert worse(on_held_out, (12, ABUSE, True, False), (2, ABUSE, False, True)) == ["abuse"]


def test_a_held_out_loss_is_excused_only_by_a_gain_that_is_larger_in_the_true_mix():
    caught = 30, ABUSE, False, True
    for harmless, expected in (HARMLESS, []), (Example("", ("normal",), weight=20), ["harmless comments"]):
        assert (
            worse(on_held_out, caught, (5, harmless, False, True), (95, harmless, False, False)) == expected
        )


def test_flagging_nothing_is_worse_even_where_it_makes_fewer_errors():
    runs = (10, ABUSE, True, False), (20, HARMLESS, True, False), (970, HARMLESS, False, False)
    assert worse(on_held_out, *runs) == ["abuse"]
