"""Splitting Latin letters into pinyin syllables."""

from functools import cache, lru_cache

from pipeline.text.sounds import readings

# The 3,755 everyday characters, which GB 2312 lists first.
EVERYDAY_HAN = b"".join(bytes([0xB0 + at // 94, 0xA1 + at % 94]) for at in range(3755)).decode("gb2312")
LONGEST_SYLLABLE = 6


@cache
def common_syllables() -> frozenset[str]:
    return frozenset(
        sound for each in EVERYDAY_HAN for sound in readings(each)[:2] if set(sound) & set("aeiouv")
    )


def syllable_ends(word: str) -> dict[int, list[int]]:
    """For each place from which the rest of `word` is pinyin, where its next syllable may end."""
    known = common_syllables()
    ends: dict[int, list[int]] = {len(word): []}
    nearest = len(word)
    for start in reversed(range(len(word))):
        if nearest - start > LONGEST_SYLLABLE:
            break
        reach = range(nearest, min(start + LONGEST_SYLLABLE, len(word)) + 1)
        if found := [end for end in reach if end in ends and word[start:end] in known]:
            ends[start], nearest = found, start
    return ends


def _likeliest_split(word: str) -> tuple[str, ...]:
    ends = syllable_ends(word)
    syllables, start = [], 0
    while ends.get(start):
        # A syllable seldom starts with a vowel: henan is he-nan.
        end = min(ends[start], key=lambda at: (word.startswith(("a", "e", "o"), at), -at))
        syllables.append(word[start:end])
        start = end
    return tuple(syllables)


_remembered_split = lru_cache(maxsize=65_536)(_likeliest_split)


def syllables_of(word: str) -> tuple[str, ...]:
    """The pinyin syllables that spell `word`, or none."""
    return _remembered_split(word) if len(word) <= 32 else _likeliest_split(word)
