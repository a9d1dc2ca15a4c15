from pipeline.training.discovery.stems import Stems

STEMS = Stems(["舔狗", "傻狗", "走狗", "你这个不要脸的东西", "retard", "fucktard", "fag", "go to hell"])


def test_a_piece_that_many_insults_share_is_typical():
    assert STEMS.strength("赌狗") > STEMS.strength("舔屏") > STEMS.strength("东西") == 0
    assert STEMS.strength("libtard") > STEMS.strength("lucky") == STEMS.strength("hello") == 0


def test_a_short_listed_word_counts_only_at_an_end():
    assert STEMS.strength("newfag") > STEMS.strength("wharfage") == 0


def test_a_lexicon_without_abuse_has_no_stems():
    assert Stems([]).strength("赌狗") == Stems([]).strength("ab") == 0
