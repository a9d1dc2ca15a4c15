"""What is read straight from a library's data files must be what the library itself gives."""

import math

import pytest
import wordfreq
from pypinyin.contrib.tone_convert import to_normal
from pypinyin.pinyin_dict import pinyin_dict

from pipeline.text import vocabulary
from pipeline.text.library_data import data_file
from pipeline.text.sounds import readings


def test_every_character_is_read_as_pypinyin_reads_it():
    toneless = {each: to_normal(each) for each in set(",".join(pinyin_dict.values()).split(","))}
    for code, listed in pinyin_dict.items():
        assert readings(chr(code)) == tuple(dict.fromkeys(toneless[each] for each in listed.split(",")))


@pytest.mark.parametrize(("word", "language"), [("the", "en"), ("moron", "en"), ("垃圾", "zh")])
def test_a_word_is_as_common_as_wordfreq_says(word, language):
    share = wordfreq.get_frequency_dict(language, "large")[word]
    assert vocabulary.word_frequency(word, language) == pytest.approx(9 + math.log10(share))


def test_a_missing_library_is_named():
    with pytest.raises(ModuleNotFoundError, match="no_such_library"):
        data_file("no_such_library", "words.json")
