from collections import Counter

import pytest
from opencc import OpenCC

from lexicons.files import read_file
from lexicons.lexicon import CATEGORIES, DOMAINS, NEUTRAL, Allowed
from lexicons.loader import lexicon_files, load_lexicon


@pytest.fixture(scope="module")
def entries():
    return {entry.word: entry for entry in load_lexicon(["bundled"]).entries}


def test_both_languages_are_covered_in_every_category_and_domain(entries):
    for english, least in ((False, 600), (True, 300)):
        own = [entry for entry in entries.values() if entry.word.isascii() == english]
        assert sum(entry.category != NEUTRAL for entry in own) >= least
        assert {entry.category for entry in own} == set(CATEGORIES)
        assert {entry.domain for entry in own} == set(DOMAINS)


def test_no_line_overrides_another():
    spellings = Counter()
    for path in lexicon_files(["bundled"]):
        for item in read_file(path).items:
            spellings.update(
                [item.phrase] if isinstance(item, Allowed) else [item.entry.word, *item.entry.aliases]
            )
    assert [spelling for spelling, count in spellings.items() if count > 1] == []


def test_no_line_is_skipped():
    assert [
        (path.name, *each) for path in lexicon_files(["bundled"]) for each in read_file(path).skipped
    ] == []


def test_words_are_in_simplified_script(entries):
    simplify = OpenCC("t2s").convert
    assert [word for word in entries if simplify(word) != word] == []


def test_single_characters_are_few_because_each_matches_every_comment(entries):
    assert sum(len(word) == 1 for word in entries) <= 15


@pytest.mark.parametrize("word", ["黑人", "河南人", "女人", "同性恋", "穆斯林", "muslim", "gay", "jew"])
def test_a_groups_name_is_neutral(entries, word):
    assert (entries[word].category, entries[word].severity) == (NEUTRAL, 0)


@pytest.mark.parametrize("word", ["同志", "坦克", "菊花", "猪", "狗", "垃圾", "pig"])
def test_an_everyday_word_is_marked_ordinary(entries, word):
    assert entries[word].ordinary


def test_a_disguise_is_never_a_proto_word(entries):
    assert {"辣鸡", "沙比", "煞笔", "草泥马", "尼玛", "sb", "fck"}.isdisjoint(entries)
    assert "sb" in entries["傻逼"].aliases
    assert "nmsl" in entries["你妈死了"].aliases
