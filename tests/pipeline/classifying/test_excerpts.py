import numpy as np
import pytest

from pipeline.classifying.assessment import Assessment
from pipeline.classifying.excerpts import FRAGMENT, MOST_TOKENS, SENTENCES, excerpts_of
from pipeline.classifying.ngrams import GramBatch, features_of
from pipeline.classifying.passages import Mark, Passage
from pipeline.classifying.questions import TOXIC
from pipeline.classifying.tokens import tokenise


@pytest.fixture(scope="module")
def ngrams(bundled):
    return bundled("fast").classify.models["en"].ngrams


def excerpts(windows, ngrams):
    return list(excerpts_of(GramBatch(windows), range(len(windows)), ngrams))


def test_a_window_has_the_same_excerpts_in_any_batch(ngrams):
    texts = [
        "nice work, you stupid bitch, well done. see you soon",
        "hi",
        "go to hell. i like the cake a lot",
    ]
    windows = [Passage(text, (Mark(0, 2, 2, 2),)) for text in texts]
    alone = [(row, *each[1:]) for row, window in enumerate(windows) for each in excerpts([window], ngrams)]
    assert excerpts(windows, ngrams) == alone != []


def test_the_abusive_sentence_is_picked_out(ngrams):
    window = Passage("thanks for the recipe. shut up you stupid bitch. we had it for dinner.")
    assert (0, Passage("shut up you stupid bitch."), SENTENCES) in excerpts([window], ngrams)


def test_the_excerpts_of_a_window_cost_no_more_than_a_window(ngrams):
    window = Passage("hello there, thanks. " + "you stupid bitch, shut up idiot " * 20 + ". see you, bye now")
    lengths = [len(tokenise(each.text).forms) for _, each, _ in excerpts([window], ngrams)]
    assert 0 < sum(lengths) <= MOST_TOKENS


def test_a_short_comment_is_only_read_whole(ngrams):
    assert excerpts([Passage("not a stupid bitch")], ngrams) == []


def test_running_sums_agree_with_the_model(ngrams):
    window = Passage("what lovely weather outside")
    tokens = tokenise(window.text)
    (summed,) = ngrams.toxicity_of_parts(GramBatch([window]), np.array([0]), np.array([4]))
    assert summed == pytest.approx(ngrams.predict([features_of(window, tokens)])[0, TOXIC], abs=0.75)


def test_an_excerpt_never_blocks_and_a_fragment_sets_no_label():
    certain = Assessment((0.0, 0.25, 0.75), "race", (1.0, 0.0, 0.0))
    sentence, fragment = SENTENCES.applied(certain), FRAGMENT.applied(certain)
    assert (sentence.label, sentence.scores[0]) == ("hate", pytest.approx(0.4))
    assert (fragment.label, sum(fragment.scores)) == ("normal", pytest.approx(1))
