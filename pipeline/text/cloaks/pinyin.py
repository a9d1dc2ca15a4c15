"""A character spelt in Latin letters: shabi, 傻bi and sb for 傻逼."""

from pipeline.text.sounds import readings


def in_full(character: str) -> set[str]:
    # Folding turns ü into u, and keyboards turn it into v.
    return {spelt for sound in readings(character)[:1] for spelt in (sound, sound.replace("v", "u"))}


def as_initial(character: str) -> set[str]:
    return {sound[0] for sound in readings(character)[:1]}
