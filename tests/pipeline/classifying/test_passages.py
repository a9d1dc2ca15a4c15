import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.classifying.passages import Passage, normalise, origins, passage_of
from pipeline.classifying.tokens import TOKEN, tokenise
from pipeline.classifying.windows import WINDOW_TOKENS, windows_of
from pipeline.records import Span

seeded = settings(derandomize=True, deadline=None, max_examples=60)


def read(text):
    return {
        window.language: " ".join(window.passage.text.split()) for window in windows_of(passage_of(text, ()))
    }


def test_script_width_and_case_are_folded():
    assert normalise("廢物ＡｂC，𝐢") == "废物abc,i"


@seeded
@given(st.text())
def test_folding_keeps_offsets_and_every_text_has_a_token(text):
    assert len(normalise(text)) == len(text)
    assert tokenise(normalise(text)).forms


def test_a_word_keeps_its_sound_under_homophones_and_pinyin():
    assert tokenise("是河南人").sounds == tokenise("是荷男人").sounds == tokenise("是henan人").sounds


def test_marks_and_origins_follow_a_restored_word_of_another_length():
    spans = [
        Span(1, 6, "shabi", "傻逼", "pinyin", "coined", 3, 0.9),
        Span(7, 9, "黑人", "黑人", "none", "neutral", 0, 1),
    ]
    passage = passage_of("你shabi和黑人吧", spans)
    assert [(passage.text[mark.start : mark.end], mark.severity) for mark in passage.marks] == [
        ("傻逼", 3),
        ("黑人", 0),
    ]
    assert origins("你shabi和黑人吧", spans) == [(0, 1), (1, 6), (1, 6), (6, 7), (7, 9), (7, 9), (9, 10)]


def test_each_model_reads_its_own_part():
    assert read("天气很好 what a lovely morning 走吧") == {
        "zh": "天气很好 走吧",
        "en": "what a lovely morning",
    }


@pytest.mark.parametrize("text", ["我的iPhone坏了", "ni zhen shi 太好了", "yyds xswl 哈哈", "打NBA2K吗"])
def test_pinyin_initials_and_names_stay_with_the_chinese(text):
    assert list(read(text)) == ["zh"]


@seeded
@given(
    st.lists(st.sampled_from(["天气", "好。", "hello ", "world! ", "😀", "好" * 150, " " * 50]), max_size=60)
)
def test_windows_are_bounded_and_leave_no_word_out(pieces):
    text = "".join(pieces)
    seen = set()
    for _, start, window in windows_of(Passage(text)):
        assert len(TOKEN.findall(window.text)) <= WINDOW_TOKENS
        seen |= {start + at for at, character in enumerate(window.text) if character == text[start + at]}
    assert seen >= {at for at, character in enumerate(text) if character.isalpha()}
