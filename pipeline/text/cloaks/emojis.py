"""An emoji read by its Chinese name or by that name's sound: 🐷 for 猪, 🌶🐔 for 垃圾."""

from collections import defaultdict
from functools import cache

import emoji

from lexicons.lexicon import NEUTRAL, Entry
from pipeline.text.sounds import readings

# How people read the emoji whose official name is another word.
POPULAR_NAMES = {
    "💩": "屎", "💀": "死", "☠": "死", "🌿": "草", "🌱": "草", "☀": "日", "🌞": "日", "🐮": "牛", "🔪": "杀",
    "🌶": "辣", "👴": "爷 佬 老", "👩": "女 妈 母", "👨": "男", "🐵": "猴 猴子", "🐛": "蛆 虫", "👻": "鬼",
    "⚫": "黑", "⬛": "黑", "⚪": "白", "🗑": "垃圾", "🐢": "王八", "🥚": "蛋", "🐦": "鸟 屌", "🍺": "啤",
    "🧱": "砖", "👊": "拳", "🦈": "鲨", "🏜": "沙", "♀": "女 母", "♂": "男 公", "🦍": "猩猩", "🌹": "玫",
}  # fmt: skip
LONGEST_NAME = 2  # a longer name is a description, which nobody reads out


@cache
def _names() -> dict[str, set[str]]:
    emoji.config.load_language("zh")
    names = defaultdict(set, {sign: set(popular.split()) for sign, popular in POPULAR_NAMES.items()})
    for sign, facts in emoji.EMOJI_DATA.items():
        name = facts.get("zh", "").strip(":")
        name = name[:-1] if name[1:].endswith(("头", "脸")) else name
        if len(sign) == 1 and 0 < len(name) <= LONGEST_NAME:
            names[sign].add(name)
    return names


@cache
def _by_reading() -> dict[str, set[str]]:
    """Emoji under each name, and under the sound of each character of a name."""
    signs: dict[str, set[str]] = defaultdict(set)
    for sign, names in _names().items():
        for name in names:
            for reading in (name, *(sound for character in name for sound in readings(character)[:1])):
                signs[reading] |= {sign, sign + "\N{VARIATION SELECTOR-16}"}
    return signs


def is_named(sign: str, word: str) -> bool:
    """Whether the emoji depicts a part of the word, and does not just sound like it."""
    return any(not set(name).isdisjoint(word) for name in _names().get(sign, ()))


def for_character(character: str) -> set[str]:
    return {sign for sound in readings(character)[:1] for sign in _by_reading().get(sound, ())}


def for_word(entry: Entry) -> set[str]:
    # A picture of a woman is no disguise of the word.
    depictable = len(entry.word) > 1 and not entry.word.isascii() and entry.category != NEUTRAL
    return _by_reading().get(entry.word, set()) if depictable else set()
