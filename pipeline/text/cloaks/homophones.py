"""Another character that sounds alike: 辣鸡 for 垃圾.

The paper's graph less archaic readings, which nobody types, and with the accents that it lacks.
"""

from functools import cache

from pipeline.text.sounds import characters_read, dialect_forms, initial_and_final, readings

LIVING_READINGS = 2
ACCENT_INITIALS = {"h": "f", "f": "h", "r": "l", "l": "r"}
ACCENT_SYLLABLES = {"ren": ("yin",), "hei": ("hai",), "nv": ("nu", "lu"), "lv": ("lu",), "ri": ("ni",)}


@cache
def accent_forms(sound: str) -> frozenset[str]:
    """Two dialect confusions at once, or a regional accent."""
    initial, final = initial_and_final(sound)
    forms = {twice for once in dialect_forms(sound) for twice in dialect_forms(once)}
    forms.update(ACCENT_SYLLABLES.get(sound, ()))
    if initial in ACCENT_INITIALS:
        forms.add(ACCENT_INITIALS[initial] + final)
    return frozenset(forms - dialect_forms(sound))


def by_sound(character: str) -> set[str]:
    sounds = readings(character)[:LIVING_READINGS]
    if not sounds:
        return set()
    close = (characters_read(sound, LIVING_READINGS) for sound in sounds)
    forms = {form for sound in sounds for form in dialect_forms(sound)} | accent_forms(sounds[0])
    return set().union(*close, *(characters_read(form, 1) for form in forms))
