import math
from contextlib import closing
from dataclasses import replace

import pytest

from lexicons.loader import load_lexicon
from pipeline.records import Comment, Source
from pipeline.text.tables import shipped_tables
from pipeline.training.discovery.background import Background
from pipeline.training.discovery.search import Discovery
from pipeline.training.discovery.traffic import observe
from tests.support import slang
from tests.support.verdicts import verdict

LEXICON = load_lexicon(["bundled"])
PASTED = "转发这条锦鲤鳐鳐就会有好运"
KNOWN = ["你个沙比", "沙比吧", "真是沙比啊", "一群沙比在叫", "沙比一个"]
MARKUP = [
    f"{text} https://zorblax.example.com/q @铑铯锶 [doge_金箍]" for text in ("好", "看看", "对", "是的", "嗯")
]


def findings(observations, most=30, settled=()):
    with closing(Discovery(LEXICON)) as discovery:
        discovery.add(observations)
        return {each.surface: each for each in discovery.findings(most, settled)}


@pytest.fixture(scope="module")
def observations(bundled):
    texts = [*slang.comments(), *[PASTED] * 20, *KNOWN, *MARKUP]
    return list(map(observe, bundled("fast").moderate([Comment("", text) for text in texts])))


@pytest.fixture(scope="module")
def found(observations):
    return findings(observations)


def test_disguises_and_hostile_coinages_come_first_as_whole_words(found):
    first = {surface: found[surface].word for surface in list(found)[:4]}
    assert first == {surface: word for surface, (word, _) in slang.DISGUISES.items()} | {slang.COINAGE: None}
    assert {found[surface].usage.comments for surface in first} == {6}
    assert [each for each in found if any(each != whole and each in whole for whole in first)] == []


def test_pasted_comments_markup_and_listed_words_are_not_proposed(found):
    assert [each for each in found if any(each in text for text in (PASTED, *KNOWN, *MARKUP))] == []


def test_a_settled_word_does_not_return_in_pieces_or_with_a_neighbour(observations):
    again = findings(observations, settled=[slang.COINAGE, "犬荚"])
    assert "谷而" in again and not any(set(each) & set("咕呱犬荚") for each in again)


def test_what_moderators_found_and_the_model_missed_lifts_a_word():
    frames = ["{}来了", "又是{}啊", "看看这个{}吧", "{}，说你呢", "哪里都有{}出没"]
    calm = [observe(verdict("", "allow", text=text)) for text in slang.comments()]
    for corrected, other in (("铑铯", "镧铈"), ("镧铈", "铑铯")):
        own = [
            observe(
                verdict("", "allow", text=frame.format(word)), corrected="hate" if word == corrected else None
            )
            for word in (corrected, other)
            for frame in frames
        ]
        assert next(iter(findings(calm + own))) == corrected


def test_the_later_half_goes_by_time_where_comments_have_one():
    texts = ["早", "好", "对", "嗯", "犬荚啊", "你犬荚", "犬荚吧", "他犬荚"]
    in_order = [verdict("", "allow" if at % 2 else "block", text=text) for at, text in enumerate(texts)]
    reversed_in_time = [
        replace(each, source=Source("t", 0, at, 100 - at)) for at, each in enumerate(in_order)
    ]
    for verdicts, later in ((in_order, 4), (reversed_in_time, 0)):
        with closing(Discovery(LEXICON)) as discovery:
            discovery.add(list(map(observe, verdicts)))
            usage = discovery.usage_of(["犬荚"])["犬荚"]
        assert (usage.comments, usage.allowed, usage.later) == (4, 2, later)


@pytest.mark.parametrize("texts", [[], [""], ["😀😀😀", "1234", "\0\0", "a" * 9000, "哈" * 9000] * 4])
def test_traffic_without_words_gives_nothing(texts):
    assert findings([observe(verdict("", text=text)) for text in texts]) == {}


def test_a_settled_english_word_does_not_hide_its_plural(bundled):
    frames = "these {} are scum|fuck you {}|shut up, stupid {}|all {} must die|{} are idiots|dumb {} again"
    texts = [*slang.comments(), *(frame.format("zorbtards") for frame in frames.split("|"))]
    own = list(map(observe, bundled("fast").moderate([Comment("", text) for text in texts])))
    assert "zorbtards" in findings(own, settled=["zorbtard"])
    assert "zorbtards" not in findings(own, settled=["zorbtards"])


def test_a_word_that_the_trigram_model_expects_is_studied_only_in_hostile_company():
    frames = ["{}来了", "又是{}啊", "看看这个{}吧", "{}，说你呢", "哪里都有{}出没"]
    comment = observe(verdict("", "allow", text=""), corrected="normal")
    background = Background(["邻居"], shipped_tables().trigrams)
    ((_, alone),) = background.standings({"邻居": len(frames)}, 1)
    filler = [comment._replace(folded="好，" * 100)] * round(math.exp(alone.novelty) / 4 / 100)
    for abuse in (0.0, 1.0):
        own = [comment._replace(folded=frame.format("邻居"), abuse=abuse) for frame in frames]
        with closing(Discovery(LEXICON)) as discovery:
            discovery.add(filler + own)
            assert ("邻居" in [each.surface for each in discovery.suspects()]) == bool(abuse)
