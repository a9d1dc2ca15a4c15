"""A Latin letter written as a digit, a sign or its twin in another alphabet: 1d10t, a$$, f*ck."""

STAND_INS = {
    "a": "4@*аα", "b": "8вβь", "c": "(¢с*", "d": "ԁ", "e": "3€*еε", "g": "96", "h": "#нһ", "i": "1!|*lіι",
    "j": "ј", "k": "кκ", "l": "1|!", "m": "м", "n": "пη", "o": "0*оο", "p": "рρ", "r": "г", "s": "5$*zѕ",
    "t": "7+тτ", "u": "*vυμ", "v": "ν", "w": "шω", "x": "хχ", "y": "уγ", "z": "2",
}  # fmt: skip


def for_letter(character: str) -> set[str]:
    return set(STAND_INS.get(character, ""))
