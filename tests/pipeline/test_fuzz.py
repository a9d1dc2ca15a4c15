"""A quick seeded fuzz of offsets and of work. `benchmarks.limits` does more."""

import random
import time
from itertools import pairwise

import pytest

from lexicons.lexicon import Entry, Lexicon
from pipeline.classifying.passages import origins, passage_of
from pipeline.matching.matcher import Matcher
from pipeline.records import Comment
from pipeline.text import cloaks
from pipeline.text.reading import read
from tests.support.fuzz import flood, mixture

pytestmark = pytest.mark.slow

ORDINARY = "The train was on time, and the view from the window was lovely. 中午吃了面条，下午坐车回家。"
LENGTH = 3000


def test_each_character_read_comes_from_the_written_text():
    rng = random.Random(0)
    for text in (mixture(rng) for _ in range(3000)):
        reading = read(text)
        stretches = list(zip(reading.starts, reading.ends, strict=True))
        assert len(stretches) == len(reading.text), text
        assert all(0 <= start <= end <= len(text) for start, end in stretches), text
        for character, (start, end) in zip(reading.text, stretches, strict=True):
            if character.isalnum() and start not in reading.tricks:
                assert character in text[start:end], text


def test_spans_and_marks_point_at_their_words(bundled):
    rng = random.Random(1)
    verdicts = bundled("fast").moderate([Comment("", mixture(rng)) for _ in range(1500)])
    assert sum(bool(each.spans) and not read(each.text).is_as_written for each in verdicts) > 100
    for verdict in verdicts:
        text, spans = verdict.text, verdict.spans
        assert all(span.surface and text[span.start : span.end] == span.surface for span in spans), text
        assert all(one.end <= other.start for one, other in pairwise(spans)), text
        passage = passage_of(text, spans)
        assert len(origins(text, spans)) == len(passage.text), text
        assert len(passage.marks) == sum(not read(text).is_quoted(span.start) for span in spans), text


def test_no_flood_takes_vastly_longer_to_match_than_ordinary_text(bundled):
    def seconds(text):
        started = time.process_time()
        bundled("fast").match([Comment("", text)])
        return time.process_time() - started

    rng = random.Random(2)
    floods = ["*" * LENGTH, "a1 " * (LENGTH // 3), *(flood(rng, LENGTH) for _ in range(60))]
    limit = 50 * min(seconds((ORDINARY * LENGTH)[:LENGTH]) for _ in range(3))
    # The first try may load a table.
    assert [text[:20] for text in floods if seconds(text) > limit and seconds(text) > limit] == []


@pytest.mark.parametrize(("text", "cut_short"), [("l" + "1|" * 200, True), ("*" * 10_000, False)])
def test_steps_are_counted_though_no_hit_survives(text, cut_short):
    matcher = Matcher(Lexicon((Entry("lilililililix"),), (), "test"), cloaks.EVERY)
    assert matcher.candidates(text) == ((), cut_short)
