from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.training.thresholds import Point, draw_svg, draw_text, precision_recall, suggest

TOXIC = [True, True, False, True, False, False]
SCORES = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4]


def test_the_suggestion_catches_the_most_that_the_precision_allows():
    curve = precision_recall(TOXIC, SCORES)
    assert suggest(curve, 0.9) == Point(0.8, 1.0, 2 / 3, 2)
    assert suggest(curve, 0.5) == Point(0.6, 0.75, 1.0, 4)


def test_a_precision_out_of_reach_gets_no_suggestion():
    assert suggest(precision_recall([False, True], [0.9, 0.1]), 0.9) is None
    assert suggest(precision_recall([False, False], [0.9, 0.1]), 0.1) is None


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 10).map(lambda n: n / 10)), min_size=1))
def test_a_rule_at_a_point_s_threshold_has_that_point_s_precision(rows):
    for point in precision_recall(*zip(*rows, strict=True)):
        caught = [toxic for toxic, score in rows if score >= point.threshold]
        assert (point.caught, point.precision) == (len(caught), sum(caught) / len(caught))


def test_both_drawings_mark_the_suggestion():
    curve = precision_recall(TOXIC, SCORES)
    chosen = suggest(curve, 0.9)
    assert draw_text(curve, chosen).splitlines()[1] == "1.0 |" + "*" * 33 + "O"
    circle = ElementTree.fromstring(draw_svg(curve, chosen)).find("{*}circle")
    assert circle.get("transform") == "translate(326.7,20.0)"
