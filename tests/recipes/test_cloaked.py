from pipeline.classifying.examples import Example
from recipes.cloaked import HARMLESS_WEIGHT, cloaked_copies

TEXT = "这些邻居的想法实在让人没有办法理解"


def test_a_copy_keeps_its_label_and_counts_for_less_if_it_is_harmless():
    rows = [Example(TEXT, (label,)) for label in ("normal", "offensive")]
    made = [each for salt in "abcdefgh" for each in cloaked_copies(rows, salt)]
    assert {(each.label, each.weight) for each in made} == {("normal", HARMLESS_WEIGHT), ("offensive", 1)}
    assert {each.copy_of for each in made} == {TEXT} and len({each.text for each in made} - {TEXT}) > 4
