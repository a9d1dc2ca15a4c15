"""What an encoder is given of a passage."""

import pytest

from pipeline.classifying.options import DEFAULT_ENCODERS
from pipeline.classifying.passages import Passage
from pipeline.classifying.readers import MOST_NAMED, encoder_row
from pipeline.runtime import load_encoder

pytestmark = pytest.mark.slow
NAMING = DEFAULT_ENCODERS["en"]


@pytest.fixture(scope="module")
def read():
    encoder = load_encoder(NAMING.name, layers=1, device="cpu")

    def tokens(text, choice=NAMING):
        row = encoder_row(encoder, choice, Passage(text))
        pairs = zip(row.ids.tolist(), row.offsets.tolist(), strict=True)
        return [(encoder.tokenizer.id_to_token(each), text[start:end]) for each, (start, end) in pairs][1:-1]

    return tokens


def test_an_emoji_is_read_by_name_and_its_tokens_point_at_it(read):
    assert read("you🐷 go") == [("you", "you"), ("pig", "🐷"), ("face", "🐷"), ("go", "go")]


def test_a_checkpoint_that_did_not_learn_the_names_is_not_given_them(read):
    assert read("you 🐷", NAMING.model_copy(update={"emoji_names": False}))[1] == ("[UNK]", "🐷")


def test_a_flood_of_emoji_adds_few_tokens(read):
    flood = "".join(map(chr, range(0x1F400, 0x1F440))) * 20
    assert len({source for token, source in read(flood) if token != "[UNK]"}) == MOST_NAMED
