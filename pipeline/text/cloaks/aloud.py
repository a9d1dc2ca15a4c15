"""A digit or a letter that is read aloud: 去4 for 去死, 放p for 放屁."""

from pipeline.text.sounds import dialect_forms, readings

HEARD_AS = {
    "0": "ling", "1": "yi yao", "2": "er", "3": "san", "4": "si", "5": "wu", "6": "liu", "7": "qi ji",
    "8": "ba", "9": "jiu", "10": "shi", "b": "bi", "c": "xi", "d": "di", "e": "yi", "g": "ji", "i": "ai",
    "j": "ji", "o": "ou", "p": "pi", "q": "qiu", "r": "a", "t": "ti", "u": "you", "v": "wei", "x": "cha",
    "y": "wai",
}  # fmt: skip


def digits_and_letters(character: str) -> set[str]:
    forms = {form for sound in readings(character)[:1] for form in dialect_forms(sound)}
    return {sign for sign, sounds in HEARD_AS.items() if not forms.isdisjoint(sounds.split())}
