import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicons.lexicon import Entry, Lexicon
from pipeline.matching.index import Index
from pipeline.matching.matcher import MOST_CANDIDATES, Matcher
from pipeline.matching.stage import MatchStage
from pipeline.records import Comment
from pipeline.settings import PipelineSettings
from pipeline.text import cloaks, sounds
from pipeline.text.folding import fold, plain
from tests.support.literal import has_edge, toxic_words_matching

# Dense in homophones, polyphones and each of the five confusions.
ALPHABET = "山三伤桑男蓝狼囊张脏站长常仓参因应行银航乐月了鸡及辣垃嗯女绿b7，"


def matcher(*entries, allowed=()):
    entries = tuple(Entry(each) if isinstance(each, str) else each for each in entries)
    return Matcher(Lexicon(entries, allowed, "test"), cloaks.EVERY)


def found(matcher, text):
    return [(text[each.start : each.end], each.word, each.cloak) for each in matcher.candidates(text)[0]]


@given(st.text(ALPHABET, max_size=25), st.sets(st.text(ALPHABET, min_size=1, max_size=4), max_size=12))
def test_the_index_equals_algorithm_1_done_literally(text, words):
    hits = Index(map(Entry, words), cloaks.PAPER).hits(text)
    assert sorted((hit.start, hit.entry.word) for hit in hits) == sorted(toxic_words_matching(text, words))


@pytest.mark.parametrize("character", "垃男山应长嗯𠮷")
def test_the_graph_covers_every_han_character(character):
    block = {chr(code) for code in range(0x4E00, 0x6000)} - {character}
    assert sounds.neighbours(character) & block == {other for other in block if has_edge(character, other)}


@pytest.mark.parametrize(("one", "other"), ["男蓝", "站赞", "产惨", "山三", "应因", "行航"])
def test_dialect_confusions_and_polyphones_are_edges(one, other):
    assert other in sounds.neighbours(one) and one in sounds.neighbours(other)


def test_the_papers_graph_applies_one_confusion_at_a_time():
    assert "桑" not in sounds.neighbours("山")


@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(plain(text)) == len(text)


@pytest.mark.parametrize(
    ("surface", "word", "cloak"),
    [
        ("辣鸡", "垃圾", "homophone"),
        ("嗨银", "黑人", "homophone"),
        ("辣雞", "垃圾", "homophone"),
        ("feiwu", "废物", "pinyin"),
        ("fèiwù", "废物", "pinyin"),
        ("废WU", "废物", "pinyin"),
        ("fw", "废物", "initials"),
        ("去4", "去死", "read_aloud"),
        ("🌶️🐔", "垃圾", "emoji"),
        ("🗑", "垃圾", "emoji"),
        ("女表子", "婊子", "split"),
        ("舔豞", "舔狗", "lookalike"),
        ("物废", "废物", "swap"),
        ("废" + "\u200b" * 40 + "物", "废物", "noise"),
        ("废x物", "废物", "noise"),
        ("废废废废废废物", "废物", "repeat"),
        ("辣.ji", "垃圾", "mixed"),
        ("廢物", "废物", "none"),
        ("!d!0t", "idiot", "leetspeak"),
        ("іdіоt", "idiot", "leetspeak"),
        ("idoit", "idiot", "swap"),
        ("idot", "idiot", "omission"),
        ("iiidiooottt", "idiot", "repeat"),
        ("i d i o t", "idiot", "noise"),
        ("🅸🅳🅸🅾🆃", "idiot", "styled"),
        ("Get Lost", "get lost", "none"),
    ],
)
def test_each_kind_of_cloak_is_a_candidate(surface, word, cloak):
    assert (surface, word, cloak) in found(matcher(word), f"你看 {surface} 啊")


def test_an_alias_is_named_for_its_trick_if_it_has_one():
    known = matcher(Entry("垃圾", aliases=("辣鸡", "乐色")))
    assert found(known, "辣鸡，乐色") == [("辣鸡", "垃圾", "homophone"), ("乐色", "垃圾", "alias")]


@pytest.mark.parametrize(
    "text",
    ["a classic", "who're you", "it's hit", "the pen is", "room 455", "she wore it", "my usb", "fw: notes"],
)
def test_plain_english_and_numbers_are_no_candidates(text):
    assert found(matcher("ass", "whore", "shit", "penis", "傻逼", "废物"), text) == []


def test_the_longer_of_an_allow_phrase_and_a_word_wins():
    known = matcher("垃圾", "垃圾分类员", allowed=("垃圾分类",))
    assert found(known, "学垃圾分类") == found(known, "學垃圾分類") == []
    assert found(known, "垃圾分类员") == [("垃圾分类员", "垃圾分类员", "none")]


def test_an_ordinary_word_carries_no_severity():
    (candidate,), _ = matcher(Entry("菊花", severity=2, ordinary=True)).candidates("一束菊花")
    assert candidate.severity == 0


def test_a_flood_of_candidates_is_cut_off_and_fits_in_a_kafka_record(bundled):
    (matched,) = bundled("fast").match([Comment("1", "沙比" * 5000)])
    assert matched.unassessed == "budget"
    assert len(matched.candidates) <= MOST_CANDIDATES + 1
    assert len(matched.to_json()) < 1_000_000


def test_an_edited_lexicon_is_picked_up_and_a_broken_one_is_not(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text("word,severity\n垃圾,1\n", encoding="utf-8")
    stage = MatchStage(PipelineSettings(lexicon=[str(path)]))
    comment = [Comment("1", "费物")]
    (before,) = stage(comment)
    path.write_text("word,severity\n废物,1\n", encoding="utf-8")
    deadline = time.monotonic() + 30
    while (after := stage(comment)[0]) == before and time.monotonic() < deadline:
        time.sleep(0.05)
    assert before.candidates == () and after.candidates[0].word == "废物" and after.lexicon != before.lexicon
    path.write_text("word,severity\n垃圾,9\n", encoding="utf-8")
    for _ in range(20):  # twice as long as an edit takes to settle
        assert stage(comment) == [after]
        time.sleep(0.05)
