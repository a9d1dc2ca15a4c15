import numpy as np
import pytest

from pipeline.classifying.assessment import Assessment
from pipeline.classifying.excerpts import FRAGMENT, MOST_TOKENS, SENTENCES, excerpts_of
from pipeline.classifying.ngrams import features_of
from pipeline.classifying.passages import Passage
from pipeline.classifying.questions import TOXIC
from pipeline.classifying.tokens import tokenise


@pytest.fixture(scope="module")
def ngrams(bundled):
    return bundled("fast").classify.models["en"].ngrams


def test_the_abusive_sentence_is_picked_out(ngrams):
    window = Passage("thanks for the recipe. shut up you stupid bitch. we had it for dinner.")
    assert (Passage("shut up you stupid bitch."), SENTENCES) in excerpts_of(window, ngrams)


def test_the_excerpts_of_a_window_cost_no_more_than_a_window(ngrams):
    window = Passage("hello there, thanks. " + "you stupid bitch, shut up idiot " * 20 + ". see you, bye now")
    lengths = [len(tokenise(each.text).forms) for each, _ in excerpts_of(window, ngrams)]
    assert 0 < sum(lengths) <= MOST_TOKENS


def test_a_short_comment_is_only_read_whole(ngrams):
    assert list(excerpts_of(Passage("not a stupid bitch"), ngrams)) == []


def test_running_sums_agree_with_the_model(ngrams):
    window = Passage("what lovely weather")
    tokens = tokenise(window.text + " outside")
    (summed,) = ngrams.toxicity_of_parts(window, tokens, np.array([0]), np.array([4]))
    assert summed == pytest.approx(ngrams.predict([features_of(window, tokens)])[0, TOXIC], abs=0.75)


def test_an_excerpt_never_blocks_and_a_fragment_sets_no_label():
    certain = Assessment((0.0, 0.25, 0.75), "race", (1.0, 0.0, 0.0))
    sentence, fragment = SENTENCES.applied(certain), FRAGMENT.applied(certain)
    assert (sentence.label, sentence.scores[0]) == ("hate", pytest.approx(0.4))
    assert (fragment.label, sum(fragment.scores)) == ("normal", pytest.approx(1))
