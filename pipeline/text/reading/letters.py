"""Letters that stand for Latin ones: look-alikes from other scripts, and Zhuyin for pinyin."""

from functools import cache

import regex

from pipeline.text.folding import fold
from pipeline.text.reading.edits import Edit, EditedText
from pipeline.text.reading.invisible import is_word
from pipeline.text.syllables import common_syllables, syllables_of

# Unicode's confusables are those that could be mistaken. These, as "fancy text" uses them, only resemble.
RESEMBLING = {
    "a": "дДΔΛλαάᗩᗅልคภɐ卂ﾑ丹", "b": "вбБъьβᗷᗸ๒฿ɓ乃", "c": "ςᑕᑢᑖƈ८ር匚¢", "d": "δ∂ᗪᗞᕲ๔ԃɖ刀",
    "e": "εέєэЭЄёзΣξᗴᘿᕮҽɛǝəቿ乇", "f": "ғҒᖴϝƒ千", "g": "ᘜᘐɠģɢ", "h": "нђңᕼԋɦዘ卄", "i": "ІӀΙιίїเᓰɪɨ丨工",
    "j": "ᒍᒚʝןﾌ", "k": "кκќᛕᖽƙҜ", "l": "ᒪᒷℓɭʅլㄥ", "m": "мᗰᘻ๓ɱጠ爪", "n": "ипηήπйИᑎᘉɳŋ几",
    "o": "σθόΘΩөфΦᗝᓍ๏ዐㄖ", "p": "ρᑭᕵקþ卩", "q": "ᑫᕴϙ", "r": "гяЯΓᖇɾʀዪ尺", "s": "ᔕรʂֆ丂", "t": "тτՇᖶƚ†ፕㄒ",
    "u": "μцυύЦᑌᑘยʊㄩ", "v": "ᐯᐺʋש", "w": "шщωШᗯᘺฬɯ山", "x": "χжЖ᙭א乂", "y": "γчψᖻყㄚ", "z": "ᘔᗱʐչ乙",
}  # fmt: skip
TONE_MARKS = "ˉˊˇˋ˙"

_NOT_PLAIN = r"[\p{L}--[a-zA-Z\p{Han}\p{Lm}]]"
_HAS_ODD_LETTER = regex.compile(_NOT_PLAIN, regex.V1)
_WORD = regex.compile(r"[[\p{L}∂†¢]--[\p{Han}\p{Lm}\p{Bopomofo}]]+", regex.V1)
_STROKES = "".join(each for signs in RESEMBLING.values() for each in signs if each >= "\u3100")
WORD_IN_STROKES = regex.compile(rf"(?<!\p{{Han}})[{_STROKES}ᗪᐯҜ]{{3,}}+(?!\p{{Han}})")
_SPOKEN_SCRIPT = regex.compile(r"\p{Cyrillic}+|\p{Greek}+|\p{Thai}+|\p{Hebrew}+|\p{Arabic}+|\p{Armenian}+")
_ZHUYIN = regex.compile(rf"[ㄅ-ㄩ](?:[{TONE_MARKS}]?[ ]?[ㄅ-ㄩ])*+[{TONE_MARKS}]?")
_HAN_OR_ZHUYIN = regex.compile(r"[\p{Han}ㄅ-ㄩ]")
_NUMBERED_TONES = regex.compile(r"(?<![a-z0-9])(?:[a-z]{1,6}+[1-5](?![0-9]) ?){2,}+")
_NUMBERED = regex.compile(r"([a-z]+)([1-5])")


@cache
def _twins() -> dict[int, str]:
    """A `str.translate` table."""
    from confusable_homoglyphs.confusables import confusables_data

    twins = {}
    for letter in "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ":
        for twin in (each["c"].strip("\u200e") for each in confusables_data.get(letter, ())):
            if len(twin) == 1 and not fold(twin).isascii():
                twins[ord(twin)] = letter
    for letter, signs in RESEMBLING.items():
        twins.update({ord(sign): letter.upper() if sign.isupper() else letter for sign in signs})
    return {code: letter for code, letter in twins.items() if not fold(chr(code)).isascii()}


def _in_latin(word: str) -> str | None:
    latin = word.translate(_twins())
    if not fold(latin).isascii():
        return None
    # One upright stroke serves for both.
    upright = "".join("i" if new == "l" != old else new for old, new in zip(word, latin, strict=True))
    return upright if not is_word(fold(latin)) and is_word(fold(upright)) else latin


def _is_mixed(word: str) -> bool:
    """Whether it holds letters of several scripts. A unit or a formula (μm, Δx) is too short to count."""
    return len(word) >= 3 and not _SPOKEN_SCRIPT.fullmatch(word)


def read_lookalikes(text: EditedText) -> None:
    """All of a comment's odd words or none: many a Russian word could pass for Latin, but few sentences."""
    if not _HAS_ODD_LETTER.search(text.folded) and not WORD_IN_STROKES.search(text.text):
        return
    text.replace(WORD_IN_STROKES, _read_strokes, "leetspeak")
    words = [word for word in _WORD.finditer(text.text) if not fold(word.group()).isascii()]
    latin = {word: _in_latin(word) for word in {each.group() for each in words}}
    english = {word for word, read in latin.items() if read and len(word) >= 3 and is_word(fold(read))}
    amid_latin = bool(regex.search("[a-z]{2}", text.folded))
    is_disguise = any(map(_is_mixed, english)) or (
        2 * len(english) > sum(len(word) >= 3 for word in latin) and (amid_latin or len(english) > 1)
    )
    text.apply(
        Edit(*word.span(), read, "leetspeak")
        for word in words
        if (read := latin[word.group()]) and (is_disguise or _is_mostly_latin(word.group()))
    )


def _is_mostly_latin(word: str) -> bool:
    return len(word) >= 4 and sum(letter.isascii() for letter in word) >= 2


def _read_strokes(word: regex.Match[str]) -> str:
    latin = _in_latin(word.group())
    return latin if latin and is_word(latin.lower()) else word.group()


@cache
def _pinyin_of_zhuyin() -> dict[str, str]:
    from pypinyin.style.bopomofo import converter

    initials = "b p m f d t n l g k h j q x"
    table = dict(zip("ㄅㄆㄇㄈㄉㄊㄋㄌㄍㄎㄏㄐㄑㄒ", initials.split(), strict=True))
    table |= {converter.to_bopomofo(each).strip(TONE_MARKS): each for each in sorted(common_syllables())}
    return table | {"ㄝ": "ye", "ㄟ": "ei", "ㄥ": "eng"}


def read_zhuyin(text: EditedText) -> None:
    edits = []
    for run in _ZHUYIN.finditer(text.text):
        at, end = run.span()
        beside = text.text[at - 1 : at] + text.text[end : end + 1]
        if end - at == 1 and not _HAN_OR_ZHUYIN.search(beside):  # an arm or a mouth in a kaomoji
            continue
        table = _pinyin_of_zhuyin()
        while at < end:
            length = next((n for n in (3, 2, 1) if at + n <= end and text.text[at : at + n] in table), 0)
            if not length:
                at += 1
                continue
            syllable = table[text.text[at : at + length]]
            stop = at + length + (at + length < end and text.text[at + length] in TONE_MARKS)
            edits.append(Edit(at, stop, syllable, "pinyin"))
            if stop < end and text.text[stop] != " " and len(syllable) > 1:
                edits.append(Edit(stop, stop, " "))
            at = stop
    text.apply(edits)


def drop_tone_numbers(text: EditedText) -> None:
    """sha3 bi1 is sha bi."""
    edits = []
    for run in _NUMBERED_TONES.finditer(text.folded):
        found = list(_NUMBERED.finditer(text.folded, *run.span()))
        if all(len(syllables_of(each[1])) == 1 for each in found):
            edits += [Edit(*each.span(2), "", "pinyin") for each in found]
    text.apply(edits)
