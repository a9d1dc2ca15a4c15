"""Which of a user's words are everyday ones, such as 视频 in a public list of "sensitive" words."""

from functools import cache, lru_cache

from opencc import OpenCC

from lexicons.bundled_lists import bundled_entries
from lexicons.lexicon import NEUTRAL


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


@lru_cache(maxsize=4096)
def simplified(word: str) -> str:
    return word if word.isascii() else _simplifier().convert(word)


@cache
def _frequencies(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language, "small")  # the words used at least once in a million


def frequency(word: str) -> float:
    """Its share of all words in everyday Chinese or English, or 0 below one in a million."""
    return _frequencies("en" if word.isascii() else "zh").get(simplified(word), 0.0)


def is_bundled(word: str) -> bool:
    return simplified(word) in bundled_entries()


def is_harmless(word: str) -> bool:
    """A group's name, or an everyday word in which the bundled lists know no abusive sense."""
    known = bundled_entries().get(simplified(word))
    return known.category == NEUTRAL if known else frequency(word) > 0


def is_everyday(word: str) -> bool:
    """The commonest abuse is frequent too, so the bundled lists decide for the words that they hold."""
    known = bundled_entries().get(simplified(word))
    if known is None:
        return frequency(word) > 0
    if known.ordinary or not known.severity:
        return True
    is_alias = known.word != simplified(word)
    return is_alias and not word.isascii() and frequency(word) > 0  # 伞兵 is also a paratrooper
