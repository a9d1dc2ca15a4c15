import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.classifying.passages import Mark, Passage
from pipeline.classifying.wording.search import WordingSearch

PARTS = ["你们", "dou shi", "mei", " ", "女子", "亻尔", "🐴", "\ufe0f", "掭", "zgr", "的人", "\n", "a1"]


@pytest.fixture(scope="module")
def reader():
    return WordingSearch()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("这些人真是mei you su zhi", "这些人真是没有素质"),
        ("亻尔们者阝是马扁子", "你们都是骗子"),
        ("今天天气不错,我们去公园吧😄", "今天天气不错,我们去公园吧😄"),
        ("这个app和iphone都很好用", "这个app和iphone都很好用"),
        ("你是nt吗", "你是nt吗"),
        ("你真是个小byd", "你真是个小byd"),
        ("he made me a long bang", "he made me a long bang"),
    ],
)
def test_disguised_wording_is_guessed_and_plain_wording_is_left(reader, written, meant):
    assert reader.read(Passage(written)).passage.text == meant


@given(*[st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=6).map("".join)] * 2)
def test_marks_keep_their_words_and_sources_cover_the_text(reader, before, after):
    text = before + "废物" + after
    passage, starts, ends = reader.read(Passage(text, (Mark(len(before), len(before) + 2, 2, 2),)))
    sources = list(zip(starts, ends, strict=True))
    (mark,) = passage.marks
    assert passage.text[mark.start : mark.end] == "废物"
    assert len(sources) == len(passage.text)
    assert [at for start, end in sources for at in range(start, end)] == list(range(len(text)))
