"""Words spread down the page or between fillers, words run together, and interleaving."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

import regex

from pipeline.text import vocabulary
from pipeline.text.language import HAN, is_interleaved
from pipeline.text.reading.edits import BARRIER, Edit, EditedText
from pipeline.text.words import is_english

SHORTEST_SPREAD = 5  # letters; a list or a formula is often shorter
SHORTEST_SPREAD_HAN = 3
LONGEST_WORD = 16
UNKNOWN_LETTER = 2.5  # costs are in powers of ten
MOST_COST_A_LETTER = 1.15
SHORT_WORDS = "a i u am an as at be by do go he if in is it me my no of oh ok on or so to up ur us we ya im"
ADDRESSING = {"you", "your", "you're", "youre", "yourself", "u", "ur", "off"}

STROKES = "丶丨丿灬乀亅丷〡ゝヽ"  # letters to Unicode, but punctuation to a reader
_FILLER = rf"[[^\p{{L}}\p{{N}}\p{{M}}{BARRIER}]{STROKES}\ufe0f]"
_SPELLING = r"[[\p{L}\p{N}]--[\p{Han}ゝヽ]]"
_ALONE = rf"(?:[\p{{Han}}--[{STROKES}]]|(?<!{_SPELLING}){_SPELLING}(?!{_SPELLING}))"
_SPREAD = regex.compile(rf"{_ALONE}(?:(?P<gap>{_FILLER}{{1,12}}+){_ALONE}){{2,}}", regex.V1)
_BETWEEN_FILLERS = regex.compile(rf"{_FILLER}{_ALONE}{_FILLER}", regex.V1)
_LONE_STROKE = regex.compile(r"(?<=\p{L})[丶丨]++(?=\p{L})")
_PUNCTUATION = regex.compile(r"[，。、！？；：,!?;…~～\p{Ps}\p{Pe}\p{Pi}\p{Pf}]")
_LATIN_WORDS = regex.compile(r" ?\p{Latin}[\p{Latin}0-9'’ ]*+")
_UNSPACED_END = regex.compile(r"(?<=\p{Latin}[0-9]?)(?![\p{Latin}0-9'’ ])")
_RUN_TOGETHER = regex.compile(r"(?<![a-z'’])[a-z][a-z'’]{4,}+")


def _without(filler: str, gap: str) -> str:
    """What a gap held before the filler was put on each side of every character."""
    if gap == filler:
        return ""
    inner = gap.removeprefix(filler).removesuffix(filler)
    if filler * 2 in inner or len(inner) > 2:
        inner = inner.replace(filler, "")
    return inner or " "


def _closed(spread: regex.Match[str]) -> Iterator[Edit]:
    gaps = spread.captures("gap")
    counts = Counter(gaps)
    filler = min(counts, key=lambda gap: (-counts[gap], gap == " ", len(gap)))
    letters = sum(map(str.isalpha, spread.group()))
    is_punctuated = bool(_PUNCTUATION.search(filler))
    if HAN.search(spread.group()) and (not is_punctuated or len(spread.group()) + 2 >= len(spread.string)):
        long_enough = counts[filler] + 1 >= SHORTEST_SPREAD_HAN + (filler.strip(" ") == "")
    else:
        long_enough = (counts[filler] + 1 if is_punctuated else letters) >= SHORTEST_SPREAD
    is_varied = 2 * counts[filler] < len(gaps) and letters > SHORTEST_SPREAD
    if not (long_enough or is_varied) or 2 * letters <= len(gaps):
        return
    for gap, (start, end) in zip(gaps, spread.spans("gap"), strict=True):
        if is_varied:
            left = gap if _PUNCTUATION.search(gap.strip("~")) else " " * (" " in gap)
        else:
            left = _without(filler, gap)
        if left != gap:
            yield Edit(start, end, left, "noise")


def close_up_spread(text: EditedText) -> None:
    if _BETWEEN_FILLERS.search(text.text):  # which takes a third of the time
        text.apply(edit for spread in _SPREAD.finditer(text.text) for edit in _closed(spread))
    text.replace(_LONE_STROKE, lambda _: "", "noise")


def part_languages(text: EditedText) -> None:
    """Where Chinese and English take turns word by word, the Chinese is read first, and then the English."""
    if is_interleaved(text.folded):
        text.replace(_UNSPACED_END, lambda _: " ", None)
        text.apply([Edit(len(text.text), len(text.text), BARRIER)])
        text.move_to_end([words.span() for words in _LATIN_WORDS.finditer(text.text)])


@cache
def _costs() -> dict[str, float]:
    frequencies = {
        word: frequency
        for word, frequency in vocabulary.english().items()
        if len(word) > 3 or (len(word) == 3 and frequency >= vocabulary.COMMON) or word in SHORT_WORDS.split()
    }
    for word in filter(str.isascii, vocabulary.listed_words()):
        frequencies[word] = max(frequencies.get(word, 0), vocabulary.COMMON)
    # The commonest words go together more often than chance has it: "are a" is likelier than "area".
    return {word: vocabulary.CERTAIN - each - 0.3 * (each > 6.5) for word, each in frequencies.items()}


@cache
def _beginnings() -> frozenset[str]:
    return frozenset(word[:length] for word in _costs() for length in range(1, min(len(word), 5) + 1))


def _cheapest_split(letters: str) -> tuple[list[str], float]:
    """Viterbi's search. Letters that make no word stay together."""
    costs, beginnings = _costs(), _beginnings()
    best = [(0.0, 0, True)] + [(float("inf"), 0, True)] * len(letters)  # cost, last cut, and is it a word
    for start in range(len(letters)):
        so_far, cut, is_word = best[start]
        unknown = so_far + UNKNOWN_LETTER * (2 if is_word else 1)
        best[start + 1] = min(best[start + 1], (unknown, start if is_word else cut, False))
        for end in range(start + 1, min(start + LONGEST_WORD, len(letters)) + 1):
            piece = letters[start:end]
            if end - start <= 5 and piece not in beginnings:
                break
            if piece in costs and so_far + costs[piece] < best[end][0]:
                best[end] = (so_far + costs[piece], start, True)
    cuts = [len(letters)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return [letters[start:end] for start, end in pairwise(reversed(cuts))], best[-1][0]


_remembered_split = lru_cache(4096)(_cheapest_split)


def _is_surely_words(words: list[str], cost: float) -> bool:
    """Names and misspellings split too (Penistone, definately), but into few words, or rare ones."""
    length = sum(map(len, words))
    if length >= 24:
        return cost <= 1.4 * MOST_COST_A_LETTER * length
    if len(words) < 2 or cost > MOST_COST_A_LETTER * length or not all(word in _costs() for word in words):
        return False
    listed = sum(word in vocabulary.listed_words() for word in words)
    is_long = len(words) >= 3 and length >= max(12, 3 * len(words))
    return is_long or listed + (not ADDRESSING.isdisjoint(words)) >= 2


def split_run_together(text: EditedText) -> None:
    splits = []
    for run in _RUN_TOGETHER.finditer(text.folded):
        letters = run.group().replace("’", "'").rstrip("'")
        if letters not in _costs() and not is_english(letters):
            split = _remembered_split if len(letters) <= 32 else _cheapest_split
            splits.append((run.start(), *split(letters)))
    if not splits:
        return
    sure = {start for start, words, cost in splits if _is_surely_words(words, cost)}
    has_no_spaces = " " not in text.text.strip() and not HAN.search(text.text)
    edits = []
    for start, words, cost in splits:
        length = sum(map(len, words))
        is_name = not sure and text.text[start : start + length].istitle() and len(words) == 2
        is_abusive = any(len(word) >= 5 and vocabulary.listed_words().get(word) for word in words)
        most_cost = MOST_COST_A_LETTER * length * (1.6 if is_abusive else 1.2)
        is_likely = has_no_spaces and cost <= most_cost and (is_abusive or not is_name)
        at = start
        for word in words[:-1] if start in sure or is_likely else ():
            at += len(word)
            edits.append(Edit(at, at, " "))
    text.apply(edits)
