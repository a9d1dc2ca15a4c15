import pytest

from lexicons.lexicon import Entry
from lexicons.loader import load_lexicon

HEADER = "id\tpos\tcategory\tstereotype\tlemma\tlevel"
SENSES = [
    "EN1\tn\tan\tno\tDonkey\tinclusive",
    "EN2\tn\tddp\tyes\tdullard\tconservative",
    "EN3\tn\tqas\tno\tdullard\tinclusive",
    'EN4\tn\tcds\tno\t"so-called" expert\tconservative',
    f"EN5\tn\tre\tno\t{'long ' * 10}\tinclusive",
]


@pytest.mark.parametrize("rows", [SENSES, SENSES[::-1]])
def test_each_lemma_is_read_once_in_its_most_offensive_sense(tmp_path, rows):
    path = tmp_path / "hurtlex_EN.tsv"
    path.write_text("\n".join([HEADER, *rows]))
    assert load_lexicon([str(path)]).entries == (
        Entry('"so-called" expert', "insult", "general", 2),
        Entry("donkey", "insult", "general", 1, ordinary=True),
        Entry("dullard", "insult", "disability", 2),
    )
