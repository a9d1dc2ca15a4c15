"""A whole word spelt another way: nmsl, 物废, idoit, btch."""

from lexicons.lexicon import Entry

SHORTEST_SWAPPED, SHORTEST_CLIPPED = 4, 5  # letters; a shorter word would turn into too many others


def aliases(entry: Entry) -> set[str]:
    return set(entry.aliases)


def swapped(entry: Entry) -> set[str]:
    word = entry.word
    if word.isascii() and len(word) < SHORTEST_SWAPPED:
        return set()
    return {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)}


def letter_dropped(entry: Entry) -> set[str]:
    word = entry.word
    if not word.isascii() or len(word) < SHORTEST_CLIPPED:
        return set()
    return {word[:at] + word[at + 1 :] for at in range(1, len(word) - 1)}
