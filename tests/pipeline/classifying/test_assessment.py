from hypothesis import given
from hypothesis import strategies as st

from pipeline.classifying.assessment import Assessment, worst
from pipeline.records import LABELS

ROUNDING = 1e-4
chances = st.integers(0, 50).map(lambda number: (number + 0.3) / 51)


@st.composite
def assessments(draw):
    toxic, hate = draw(chances), draw(chances)
    harms = draw(st.none() | st.tuples(*[chances.map(lambda chance: chance * toxic)] * 3))
    return Assessment((1 - toxic, toxic * (1 - hate), toxic * hate), "general", harms)


@given(st.lists(assessments(), min_size=1, max_size=4))
def test_joining_lowers_neither_label_nor_toxicity_nor_hate_nor_harm(parts):
    joined = worst(parts)
    assert abs(sum(joined.scores) - 1) < 3 * ROUNDING
    assert (joined.harms is None) == all(part.harms is None for part in parts)
    for part in parts:
        assert LABELS.index(joined.label) >= LABELS.index(part.label)
        assert joined.scores[0] <= part.scores[0] + ROUNDING
        assert joined.scores[2] >= part.scores[2] - ROUNDING
        for number, harm in enumerate(part.harms or ()):
            assert joined.harms[number] >= harm - ROUNDING


def test_the_gravest_part_names_the_domain():
    joined = worst([Assessment((0.01, 0.98, 0.01), "general"), Assessment((0.4, 0.1, 0.5), "race")])
    assert (joined.label, joined.domain, joined.scores[0]) == ("hate", "race", 0.01)


def test_a_harm_of_one_half_is_at_least_offensive():
    assert Assessment((0.5, 0.5, 0.0), "general", (0.5, 0.0, 0.0)).label == "offensive"
