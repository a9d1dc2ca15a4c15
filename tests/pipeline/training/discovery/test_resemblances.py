import pytest

from lexicons.loader import load_lexicon
from pipeline.training.discovery.chinese import ChineseResemblances
from pipeline.training.discovery.english import EnglishResemblances
from pipeline.training.discovery.vocabulary import PlainWords


@pytest.fixture(scope="module")
def resemblances():
    words = PlainWords(load_lexicon(["bundled"]))
    return {"zh": ChineseResemblances(words), "en": EnglishResemblances(words)}


@pytest.mark.parametrize(
    ("language", "surface", "word", "cloak"),
    [
        ("zh", "浮木", "父母", "homophone"),
        ("zh", "湖木", "父母", "homophone"),
        ("zh", "蛇精病", "神经病", "homophone"),
        ("zh", "狐儿", "孤儿", "lookalike"),
        ("zh", "子瓜儿", "孤儿", "split"),
        ("zh", "hkb", "户口本", "initials"),
        ("zh", "hukou本", "户口本", "pinyin"),
        ("zh", "guan cai", "棺材", "pinyin"),
        ("zh", "4亡", "死亡", "read_aloud"),
        ("zh", "🐎妈", "妈妈", "emoji"),
        ("zh", "材棺", "棺材", "swap"),
        ("en", "1mm!gr@nts", "immigrants", "leetspeak"),
        ("en", "joos", "jews", "homophone"),
        ("en", "seggs", "sex", "homophone"),
        ("en", "knee grow", "negro", "homophone"),
        ("en", "femnist", "feminist", "omission"),
        ("en", "refguees", "refugees", "swap"),
    ],
)
def test_each_kind_of_disguise_leads_to_its_word(resemblances, language, surface, word, cloak):
    assert {each.word: each.cloak for each in resemblances[language](surface)}.get(word) == cloak


def test_a_closer_sound_and_a_longer_word_are_stronger_evidence(resemblances):
    def strength(surface, word):
        return next(each.strength for each in resemblances["zh"](surface) if each.word == word)

    assert strength("湖木", "父母") < strength("浮木", "父母") < strength("段紫决损", "断子绝孙")


@pytest.mark.parametrize(
    ("surface", "word"), [("refugee's", "refugee"), ("some-thing", "something"), ("trolls", "troll")]
)
def test_an_ending_or_a_hyphen_is_no_disguise(resemblances, surface, word):
    assert word not in {each.word for each in resemblances["en"](surface)}
