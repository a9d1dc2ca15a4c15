from pipeline.text import folding


def test_a_flood_of_different_characters_is_folded_in_bounded_memory():
    junk = "".join(map(chr, range(0xF0000, 0xF0000 + folding.CHARACTERS_KEPT + 100)))

    assert folding.fold(f"Ａ{junk}Ａ") == f"a{junk}a"
    assert len(folding._UNSTYLED) <= folding.CHARACTERS_KEPT
